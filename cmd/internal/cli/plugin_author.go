package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/conform"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/scaffold"
	"github.com/potts/potts/internal/suggest"
)

func pluginNewCommand(o *options) *cobra.Command {
	var kind, language string
	command := &cobra.Command{
		Use:     "new NAME",
		Short:   "Write a plugin that runs as it stands, in a new folder NAME",
		Example: "  potts plugin new soft --kind potential\n  potts plugin new soft --kind potential --language python",
		Args:    cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			plugin, err := scaffold.New(args[0], kind, language)
			if err != nil {
				return misuse{err}
			}
			if err := refuseTakenName(c.Context(), o, plugin); err != nil {
				return err
			}
			if err := plugin.Write(plugin.Name); err != nil {
				return err
			}
			_, err = io.WriteString(c.OutOrStdout(), plugin.Instructions())
			return err
		},
	}
	command.Flags().StringVar(&kind, "kind", "potential", "features, classifier, graph, potential or solver")
	command.Flags().StringVar(&language, "language", "go", "go or python")
	return command
}

func refuseTakenName(ctx context.Context, o *options, plugin scaffold.Plugin) error {
	h, err := o.openHost(ctx)
	if err != nil {
		return err
	}
	defer h.Close()
	if taken, err := h.Find(plugin.Kind, plugin.Name); err == nil {
		return fmt.Errorf("%s already has a %s stage named %q; choose another name", taken.Plugin.Path, plugin.Kind.Word(), plugin.Name)
	}
	return nil
}

func pluginTestCommand(o *options) *cobra.Command {
	var (
		only   string
		config conform.Config
	)
	command := &cobra.Command{
		Use:     "test PATH",
		Short:   "Check that a plugin's stages keep to the contract",
		Example: "  potts plugin test potts-plugin-soft\n  potts plugin test potts-plugin-mine --stage blobs --options '{\"cell\": 8}'",
		Args:    cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			if config.Classes != 0 && (config.Classes < 2 || config.Classes > 255) {
				return misuse{fmt.Errorf("--classes must be from 2 to 255, not %d", config.Classes)}
			}
			h, err := host.OpenPlugin(c.Context(), args[0], o.threads)
			if err != nil {
				return err
			}
			defer h.Close()
			stages, err := stagesNamed(h, only)
			if err != nil {
				return err
			}
			return testStages(c.Context(), c.OutOrStdout(), stages, config)
		},
	}
	command.Flags().StringVar(&only, "stage", "", "test only the stage of this `name`")
	command.Flags().StringVar(&config.Options, "options", "", "the stage's options, as a `JSON` object")
	command.Flags().IntVar(&config.Classes, "classes", 0, "classes in the synthetic scenes (default 4, or 2 if the stage needs that)")
	return command
}

// stagesNamed returns all the stages if name is empty.
func stagesNamed(h *host.Host, name string) ([]*host.Provider, error) {
	var names []string
	stages := slices.DeleteFunc(slices.Clone(h.Stages()), func(s *host.Provider) bool {
		names = append(names, s.Info.Name)
		return name != "" && s.Info.Name != name
	})
	if len(stages) == 0 {
		return nil, fmt.Errorf("the plugin has no stage %q; %s", name, suggest.Hint(name, names))
	}
	return stages, nil
}

func testStages(ctx context.Context, out io.Writer, stages []*host.Provider, config conform.Config) error {
	var failed, untested int
	for _, stage := range stages {
		report := fmt.Sprintln(stage.Info.Kind.Word(), stage.Info.Name)
		for _, verdict := range conform.Run(ctx, stage.Plugin, stage.Info, config) {
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case verdict.Err == nil:
				report += fmt.Sprintln("  ok   ", verdict.Check)
			case errors.Is(verdict.Err, conform.ErrNeedsOption):
				untested++
				report += fmt.Sprintf("  skip  %v: give it with --stage and --options\n", verdict.Err)
			default:
				failed++
				report += fmt.Sprintf("  FAIL  %s: %s\n", verdict.Check, strings.ReplaceAll(verdict.Err.Error(), "\n", "\n        "))
			}
		}
		if _, err := io.WriteString(out, report); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%s failed %d of the checks", stages[0].Plugin.Path, failed)
	}
	if untested == len(stages) {
		return errors.New("no stage could be tested")
	}
	return nil
}
