package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/discover"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/run"
	"github.com/potts/potts/pipelines"
)

// runFlags are shared by run and check, so that check shows exactly what run would do.
type runFlags struct {
	data, out string
	split     splitName
	sets      []string
	noCache   bool

	opened map[dataKey]*dataset.Dataset // shared by an experiment's rows
	told   []string                     // the notes that have been printed
}

type dataKey struct {
	spec string
	seed uint64
}

func (f *runFlags) register(command *cobra.Command) {
	f.opened, command.ValidArgsFunction = map[dataKey]*dataset.Dataset{}, completePipeline
	flags := command.Flags()
	flags.StringVar(&f.data, "data", "", "a dataset file, or a folder of images and labels (default: the pipeline's, else synthetic scenes)")
	flags.StringArrayVar(&f.sets, "set", nil, "replace the pipeline's value at a path, as `PATH=VALUE` (repeatable)")
	flags.Var(&f.split, "split", splitUsage)
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache")
}

// splitName is the --split flag.
type splitName string

const splitUsage = "the images to score: train, validation, test or all (default test)"

func (s *splitName) String() string { return string(*s) }
func (s *splitName) Type() string   { return "split" }

func (s *splitName) Set(text string) error {
	if !slices.Contains(dataset.SplitChoices(), text) {
		return errors.New("choose from " + strings.Join(dataset.SplitChoices(), ", "))
	}
	*s = splitName(text)
	return nil
}

func pipelineNamed(args []string) string {
	if len(args) == 0 {
		return "default"
	}
	return args[0]
}

// withSource loads the pipeline or experiment that args names, and opens its plugins.
func (f *runFlags) withSource(ctx context.Context, o *options, args []string, work func(run.Env, *pipeline.Source) error) error {
	source, err := pipeline.Load(pipelineNamed(args), f.sets)
	if err != nil {
		return err
	}
	return o.withEngine(ctx, source.PluginFolders(), func(engine *exec.Engine) (err error) {
		env := run.Env{Engine: engine}
		if !f.noCache {
			if env.Cache, err = openCache(); err != nil {
				return err
			}
		}
		return work(env, source)
	})
}

func (f *runFlags) prepare(ctx context.Context, env run.Env, source *pipeline.Source) (*run.Run, error) {
	p, err := source.Resolve(catalog.Installed{Host: env.Host})
	if err != nil {
		return nil, err
	}
	return f.plan(ctx, env, p)
}

func (f *runFlags) plan(ctx context.Context, env run.Env, p *pipeline.Pipeline) (_ *run.Run, err error) {
	key := dataKey{cmp.Or(f.data, p.Data), p.Seed}
	if f.opened[key] == nil {
		if f.opened[key], err = discover.Open(key.spec, key.seed); err != nil {
			return nil, err
		}
	}
	if p.Data, err = dataset.AbsoluteSpec(key.spec); err != nil {
		return nil, err
	}
	f.tell(f.opened[key].Notes())
	return run.Prepare(ctx, env, run.Job{Pipeline: p, Data: f.opened[key], Split: string(f.split), Out: f.out})
}

// tell prints the notes that are new.
func (f *runFlags) tell(notes []string) {
	fresh := slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return slices.Contains(f.told, note) })
	f.told = append(f.told, fresh...)
	warn(fresh)
}

func runCommand(o *options, runner run.Runner) *cobra.Command {
	flags := &runFlags{}
	command := &cobra.Command{
		Use:   "run [PIPELINE]",
		Short: "Train a pipeline and score it",
		Long: "Run trains a pipeline, scores one split, and writes the model, the predictions and a report to a new folder.\n\n" +
			"PIPELINE is a pipeline or experiment file, or one of: " + strings.Join(pipelines.Names(), ", ") + ".",
		Example: "  potts run --data dataset.yaml\n  potts run drf --set potentials.smooth='{use: ising}'",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			return flags.withSource(ctx, o, args, func(env run.Env, source *pipeline.Source) error {
				if source.IsExperiment() {
					return flags.runExperiment(ctx, env, source, runner)
				}
				return flags.runPipeline(ctx, env, source, runner)
			})
		},
	}
	flags.register(command)
	command.Flags().StringVar(&flags.out, "out", "", "a new or empty `folder` for the run (default runs/NAME-N)")
	return command
}

func (f *runFlags) runPipeline(ctx context.Context, env run.Env, source *pipeline.Source, runner run.Runner) error {
	prepared, err := f.prepare(ctx, env, source)
	if err != nil {
		return err
	}
	var (
		found   *result.Result
		failure error
	)
	err = runner(ctx, []*run.Run{prepared}, func(_ int, r *result.Result, err error) { found, failure = r, err })
	if err = cmp.Or(err, failure); err != nil {
		return err
	}
	f.tell(found.Notes)
	if found.Reused {
		warn([]string{"This run came from the cache, and its times are those of the first; --no-cache computes it again."})
	}
	fmt.Printf("%s\nThe model, predictions and report are in %s\n", found.Metrics.Text(), found.Folder)
	return nil
}
