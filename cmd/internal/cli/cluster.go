package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/run"
)

// A Cluster does the work of run and predict on other machines. It is an
// interface so that potts itself links no cluster.
type Cluster interface {
	Work(ctx context.Context, env run.Env) error
	Run(ctx context.Context, runs []*run.Run, done func(int, *result.Result, error)) error
	Predict(ctx context.Context, engine *exec.Engine, job predict.Job, inputs []*dataset.Example) (predict.Summary, error)
}

// Spread gives root the commands of a cluster, runs it, and returns its exit status.
func Spread(root *cobra.Command, cluster Cluster) int {
	o := &options{}
	root.AddCommand(workerCommand(o, cluster), runCommand(o, cluster.Run), predictCommand(o, cluster.Predict), versionCommand(o))
	for _, command := range root.Commands() {
		command.Example = strings.ReplaceAll(command.Example, "  potts ", "  "+root.Name()+" ")
	}
	return execute(root, o)
}

func workerCommand(o *options, cluster Cluster) *cobra.Command {
	return &cobra.Command{
		Use:   "worker",
		Short: "Do the tasks of run and predict, until stopped",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			store, err := openCache()
			if err != nil {
				return err
			}
			return o.withEngine(command.Context(), nil, func(engine *exec.Engine) error {
				return cluster.Work(command.Context(), run.Env{Engine: engine, Cache: store})
			})
		},
	}
}
