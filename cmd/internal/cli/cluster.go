package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts"
)

// ServeCluster gives root the commands of a cluster, runs it, and returns its exit status.
func ServeCluster(root *cobra.Command, cluster potts.Cluster) int {
	o := &options{}
	root.AddCommand(workerCommand(o, cluster), runCommand(o, cluster), predictCommand(o, cluster), versionCommand(o))
	for _, command := range root.Commands() {
		command.Example = strings.ReplaceAll(command.Example, "  potts ", "  "+root.Name()+" ")
	}
	return execute(root, o)
}

func workerCommand(o *options, cluster potts.Cluster) *cobra.Command {
	return &cobra.Command{
		Use:   "worker",
		Short: "Do the tasks of run and predict, until stopped",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return o.withEngine(command.Context(), nil, potts.CacheOnDisk, func(engine *potts.Engine) error {
				return engine.Work(command.Context(), cluster)
			})
		},
	}
}
