package cli

import (
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/potts/potts"
	"github.com/potts/potts/core/bridge"
)

// bridgeCommand is started by the Python package, and is of no use in a shell.
func bridgeCommand(o *options) *cobra.Command {
	var noCache bool
	command := &cobra.Command{
		Use:    "bridge DESCRIPTOR",
		Short:  "Serve the Python package, which shares the file of that inherited descriptor",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			descriptor, err := strconv.ParseUint(args[0], 10, 0)
			if err != nil {
				return misuse{err}
			}
			options := potts.Options{Plugins: o.plugins, Threads: o.threads, Memory: int(o.memory), Cache: potts.CacheOnDisk}
			if noCache {
				options.Cache = potts.NoCache
			}
			return bridge.Serve(command.Context(), os.Stdin, os.Stdout, os.NewFile(uintptr(descriptor), "shared memory"), options)
		},
	}
	command.Flags().BoolVar(&noCache, "no-cache", false, "neither read nor write the cache")
	return command
}
