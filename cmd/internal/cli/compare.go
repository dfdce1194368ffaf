package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/compare"
	"github.com/potts/potts/core/experiment"
)

func compareCommand() *cobra.Command {
	var baseline string
	command := &cobra.Command{
		Use:   "compare RUN... | EXPERIMENT",
		Short: "Set runs side by side, with an interval for each difference",
		Long: "Compare shows the settings in which runs differ, and their figures. Each difference from the first run\n" +
			"has a 95% interval. Given an experiment's folder, it shows every figure's difference from the baseline row.",
		Example:           "  potts compare runs/drf-1 runs/drf-2\n  potts compare runs/drf-table-1 --baseline DRF",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(_ *cobra.Command, folders []string) error {
			text, err := comparison(folders, baseline)
			fmt.Print(text)
			return err
		},
	}
	command.Flags().StringVar(&baseline, "baseline", "", "the `row` of an experiment that differences are from (default: the experiment's own)")
	return command
}

func comparison(folders []string, baseline string) (string, error) {
	at := slices.IndexFunc(folders, func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, experiment.TableFile))
		return err == nil
	})
	switch {
	case at < 0 && baseline != "":
		return "", misuse{errors.New("--baseline names a row of an experiment; among runs, the first is the baseline")}
	case at < 0:
		return compare.Folders(folders, terminalWidth())
	case len(folders) > 1:
		return "", fmt.Errorf("%s holds an experiment; name it alone, or name the folders of its runs", folders[at])
	}
	e, err := experiment.Open(folders[0], baseline)
	if err != nil {
		return "", err
	}
	return e.Text(terminalWidth()), nil
}
