package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/potts/potts"
)

func evalCommand(o *options) *cobra.Command {
	var (
		spec     dataName
		split    splitName
		sets     []string
		asJSON   bool
		verdicts string
	)
	command := &cobra.Command{
		Use:     "eval MODEL --data DATASET",
		Short:   "Score a saved model on labelled images",
		Example: "  potts eval runs/default-1/model.potts --data dataset.yaml --split validation",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return o.withModel(command.Context(), args[0], sets, func(m *potts.Model) error {
				found, err := m.Evaluate(command.Context(), potts.Files(spec), string(split))
				if err != nil {
					return err
				}
				warn(found.Notes)
				if verdicts != "" {
					if err := found.WriteVerdicts(verdicts); err != nil {
						return err
					}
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
	command.Flags().Var(&spec, "data", `a dataset file, a folder of images and labels, or "synthetic"`)
	command.Flags().Var(&split, "split", splitUsage)
	command.Flags().BoolVar(&asJSON, "json", false, "print the figures as in metrics.json")
	command.Flags().StringVar(&verdicts, "verdicts", "", "write to this CSV `file` whether any object was found in each image")
	command.Flags().StringArrayVar(&sets, "set", nil, setFolderUsage)
	cobra.CheckErr(command.MarkFlagRequired("data"))
	return command
}
