package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/potts/potts"
	"github.com/potts/potts/internal/table"
)

func checkCommand(o *options) *cobra.Command {
	flags := &runFlags{}
	command := &cobra.Command{
		Use:   "check [PIPELINE]",
		Short: "Check a pipeline and its data, and show what run would do",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			return flags.withPipeline(ctx, o, args, func(engine *potts.Engine, p *potts.Pipeline) error {
				if p.IsExperiment() {
					return flags.checkExperiment(ctx, engine, p)
				}
				prepared, err := engine.PlanRun(ctx, p, flags.options())
				if err != nil {
					return err
				}
				if err := prepared.CheckMasks(); err != nil {
					return err
				}
				return printPlan(prepared)
			})
		},
	}
	flags.register(command)
	return command
}

func printPlan(r *potts.PlannedRun) error {
	tasks, err := r.Trainer.Tasks()
	if err != nil {
		return err
	}
	whole, err := r.Cached()
	if err != nil {
		return err
	}
	cached := map[bool]string{true: "cached"}
	plan := table.Table{Header: []string{"stage", "kind", "use", "plugin", "work", "cache"}, Labels: 6}
	for _, t := range tasks {
		plugin := "(the host)"
		if t.Plugin != "" {
			plugin = filepath.Base(t.Plugin)
		}
		plan.Add(t.Name, t.Kind, t.Use, plugin, t.Work, cached[t.Cached])
	}
	plan.Add("scoring", "", "", "(the host)", "labels the "+r.Split+" split", cached[whole])
	d := r.Data
	fmt.Printf("%s fits %s: %d classes; %d training, %d validation and %d test images\n\n%s",
		r.Pipeline.Name, d.Name, len(d.Classes), len(d.Train), len(d.Validation), len(d.Test), plan.Text())
	return nil
}
