package cli

import (
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/internal/version"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol"
)

func versionCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the host, the protocol and the plugins",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			fmt.Printf("potts %s, %s %s/%s, %s kernels\nprotocol %d, model format %d\n\n",
				version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH, kernel.Path(), protocol.Version, model.Version)
			h, err := o.openHost(command.Context())
			if err != nil {
				return err
			}
			defer h.Close()
			return printPlugins(h)
		},
	}
}

func printPlugins(h *host.Host) error {
	if len(h.Plugins()) == 0 {
		warn([]string{host.ErrNoPlugins.Error()})
		return nil
	}
	stages := map[*host.Plugin]int{}
	for _, stage := range h.Stages() {
		stages[stage.Plugin]++
	}
	plugins := table.Table{Header: []string{"plugin", "content", "stages"}, Labels: 2}
	for _, plugin := range h.Plugins() {
		digest, err := plugin.Digest()
		if err != nil || plugin.Err != nil {
			plugins.Add(plugin.Path, "broken: see potts plugin list", table.None)
			continue
		}
		plugins.Add(plugin.Path, fmt.Sprintf("%.12s", digest), strconv.Itoa(stages[plugin]))
	}
	fmt.Print(plugins.Text())
	return nil
}
