package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/dataset/discover"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/run"
)

func evalCommand(o *options) *cobra.Command {
	var (
		spec   string
		split  splitName
		sets   []string
		asJSON bool
	)
	command := &cobra.Command{
		Use:     "eval MODEL --data DATASET",
		Short:   "Score a saved model on labelled images",
		Example: "  potts eval runs/default-1/model.potts --data dataset.yaml --split validation",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			m, err := model.Load(args[0])
			if err != nil {
				return err
			}
			// The model's seed gives automatic splits as they were in training.
			data, err := discover.Open(spec, m.Pipeline.Seed)
			if err != nil {
				return err
			}
			return o.withEngine(command.Context(), nil, func(engine *exec.Engine) error {
				if err := m.SetFolders(catalog.Installed{Host: engine.Host}, sets); err != nil {
					return err
				}
				found, err := run.Score(command.Context(), engine, m, run.Scoring{Data: data, Split: string(split)})
				if err != nil {
					return err
				}
				warn(found.Notes)
				if m.Pipeline.Refit {
					warn([]string{"This model was refitted on all labelled images of its data set, so no split of that set is new to it."})
				}
				if asJSON {
					if warning := found.Metrics.Warning(); warning != "" {
						warn([]string{warning})
					}
					return printJSON(found.Metrics)
				}
				fmt.Print(found.Metrics.Text())
				return nil
			})
		},
	}
	command.Flags().StringVar(&spec, "data", "", `a dataset file, a folder of images and labels, or "synthetic"`)
	command.Flags().Var(&split, "split", splitUsage)
	command.Flags().BoolVar(&asJSON, "json", false, "print the figures as in metrics.json")
	command.Flags().StringArrayVar(&sets, "set", nil, setFolderUsage)
	cobra.CheckErr(command.MarkFlagRequired("data"))
	return command
}
