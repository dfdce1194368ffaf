package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/pipelines"
)

// runFlags are shared by run and check, so that check shows exactly what run would do.
type runFlags struct {
	data    dataName
	out     string
	split   splitName
	sets    []string
	noCache bool
	json    bool

	cluster potts.Cluster // nil for this machine
	told    []string      // the notes that have been printed
}

func (f *runFlags) register(command *cobra.Command) {
	command.ValidArgsFunction = completePipeline
	flags := command.Flags()
	flags.Var(&f.data, "data", "a dataset file, or a folder of images and labels (default: the pipeline's, else synthetic scenes)")
	flags.StringArrayVar(&f.sets, "set", nil, "replace the pipeline's value at a path, as `PATH=VALUE` (repeatable)")
	flags.Var(&f.split, "split", splitUsage)
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache")
}

// dataName is the --data flag. An empty one, as from an unset shell variable, must not fall back on other data.
type dataName string

func (d *dataName) String() string { return string(*d) }
func (d *dataName) Type() string   { return "dataset" }

func (d *dataName) Set(text string) error {
	if text == "" {
		return errors.New(`it is empty; name a dataset file, a folder or "synthetic"`)
	}
	*d = dataName(text)
	return nil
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

// withPipeline loads the pipeline or experiment that args names, and opens its plugins.
func (f *runFlags) withPipeline(ctx context.Context, o *options, args []string, work func(*potts.Engine, *potts.Pipeline) error) error {
	p, err := potts.LoadPipeline(pipelineNamed(args), f.sets...)
	if err != nil {
		return err
	}
	caching := potts.CacheOnDisk
	if f.noCache {
		caching = potts.NoCache
	}
	return o.withEngine(ctx, p.Plugins(), caching, func(engine *potts.Engine) error { return work(engine, p) })
}

func (f *runFlags) options() potts.RunOptions {
	return potts.RunOptions{Data: potts.Files(f.data), Split: string(f.split), Out: f.out, Notes: f.tell, Cluster: f.cluster}
}

// tell prints the notes that are new.
func (f *runFlags) tell(notes []string) {
	fresh := slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return slices.Contains(f.told, note) })
	f.told = append(f.told, fresh...)
	warn(fresh)
}

func runCommand(o *options, cluster potts.Cluster) *cobra.Command {
	flags := &runFlags{cluster: cluster}
	command := &cobra.Command{
		Use:   "run [PIPELINE]",
		Short: "Train a pipeline and score it",
		Long: "Run trains a pipeline, scores one split, and writes the model, the predictions and a report to a new folder.\n\n" +
			"PIPELINE is a pipeline or experiment file, or one of: " + strings.Join(pipelines.Names(), ", ") + ".",
		Example: "  potts run --data dataset.yaml\n  potts run drf --set potentials.smooth='{use: ising}'",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			return flags.withPipeline(ctx, o, args, func(engine *potts.Engine, p *potts.Pipeline) error {
				if p.IsExperiment() {
					return flags.runExperiment(ctx, engine, p)
				}
				return flags.runPipeline(ctx, engine, p)
			})
		},
	}
	flags.register(command)
	command.Flags().StringVar(&flags.out, "out", "", "a new or empty `folder` for the run (default runs/NAME-N)")
	command.Flags().BoolVar(&flags.json, "json", false, "print metrics.json, or an experiment's table.json, with the run's folder added")
	return command
}

func (f *runFlags) runPipeline(ctx context.Context, engine *potts.Engine, p *potts.Pipeline) error {
	found, err := engine.Run(ctx, p, f.options())
	if err != nil {
		return err
	}
	f.tell(found.Notes)
	if found.Reused {
		warn([]string{"This run came from the cache, and its times are those of the first; --no-cache computes it again."})
	}
	if f.json {
		text, err := json.Marshal(found.Metrics)
		return cmp.Or(err, printWithFolder(text, found.Folder))
	}
	fmt.Printf("%s\nThe model, predictions and report are in %s\n", found.Metrics.Text(), found.Folder)
	return nil
}
