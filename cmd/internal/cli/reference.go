package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/reference"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/protocol"
)

// installed describes the stages and learners that this machine has.
type installed struct {
	infos   []*protocol.StageInfo
	plugins map[*protocol.StageInfo]string
	faults  []string
}

func (o *options) findInstalled(ctx context.Context) (*installed, error) {
	h, err := o.openHost(ctx)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	plugins := h.Plugins() // first, as one that had failed may now add its stages
	found := &installed{infos: catalog.Installed{Host: h}.Infos(), plugins: map[*protocol.StageInfo]string{}}
	for _, stage := range h.Stages() {
		found.plugins[stage.Info] = stage.Plugin.Name()
		if _, err := h.Find(stage.Info.Kind, stage.Info.Name); err != nil {
			found.faults = append(found.faults, err.Error())
		}
	}
	for _, plugin := range plugins {
		if plugin.Err != nil {
			found.faults = append(found.faults, fmt.Sprintf("%s does not work: %v", plugin.Path, plugin.Err))
		}
	}
	if len(plugins) == 0 {
		found.faults = append(found.faults, host.ErrNoPlugins.Error())
	}
	return found, nil
}

func (i *installed) server(info *protocol.StageInfo) string {
	if name, ok := i.plugins[info]; ok {
		return name
	}
	return "the host"
}

// withInstalled makes a command's function from one that prints something about the installed stages.
func (o *options) withInstalled(show func(found *installed, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		found, err := o.findInstalled(command.Context())
		if err != nil {
			return err
		}
		err = show(found, args)
		warn(found.faults)
		return err
	}
}

func pluginListCommand(o *options) *cobra.Command {
	var markdown bool
	command := &cobra.Command{
		Use:               "list",
		Short:             "List the installed stages and learners",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: o.withInstalled(func(found *installed, _ []string) error {
			if markdown {
				fmt.Print(reference.Markdown(found.infos))
			} else {
				fmt.Print(reference.List(found.infos, found.server))
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "print the full reference of them all, as Markdown")
	return command
}

func pluginDocCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use:               "doc NAME",
		Short:             "Show a stage's options and parameters",
		Example:           "  potts plugin doc drf",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: o.completeStage,
		RunE: o.withInstalled(func(found *installed, args []string) error {
			var names, pages []string
			for _, info := range found.infos {
				names = append(names, info.Name)
				if info.Name == args[0] || found.plugins[info] == args[0] {
					pages = append(pages, reference.Text(info, found.server(info)))
				}
			}
			if pages == nil {
				return errors.New("there is no stage named " + args[0] + "; " + suggest.Hint(args[0], names))
			}
			fmt.Print(strings.Join(pages, "\n"))
			return nil
		}),
	}
}

func schemaCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of pipeline files, for editors",
		Long: "Schema describes pipeline and experiment files, with the options of every installed stage.\n" +
			"Editors that use yaml-language-server complete and check a file whose first line is\n\n" +
			"  # yaml-language-server: $schema=potts.schema.json",
		Example:           "  potts schema > potts.schema.json",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: o.withInstalled(func(found *installed, _ []string) error {
			return printJSON(reference.Schema(found.infos))
		}),
	}
}
