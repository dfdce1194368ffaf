package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/compare"
)

func compareCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use:   "compare RUN...",
		Short: "Set runs side by side, with an interval for each difference",
		Long: "Compare shows the settings in which runs differ, and their figures. Each difference from the first run\n" +
			"has a 95% interval, from resampling the scored images.",
		Example:           "  potts compare runs/drf-1 runs/drf-2",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(_ *cobra.Command, folders []string) error {
			text, err := compare.Folders(folders, o.threads)
			fmt.Print(text)
			return err
		},
	}
}
