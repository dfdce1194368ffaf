package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/table"
)

func initCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "init FOLDER",
		Short: "Write a dataset file for a folder of images and labels",
		Long: "Finds the images in a folder and their labels (masks, LabelMe or COCO files), lists the classes,\n" +
			"and writes a dataset file that says what was chosen and why. An existing file is never replaced.",
		Example: "  potts init my-folder\n  potts init /read-only/folder --out mine.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if out == "" {
				out = filepath.Join(args[0], dataset.FileName)
			}
			if _, err := os.Lstat(out); err == nil {
				return fmt.Errorf("%s exists already; remove it, or name another file with --out", out)
			}
			draft, err := dataset.Discover(args[0], 0)
			if err != nil {
				return err
			}
			text, err := draft.Text(out)
			if err != nil {
				return err
			}
			if err := atomicfile.WriteBytes(out, text); err != nil {
				return fmt.Errorf("%w; --out FILE puts it elsewhere", err)
			}
			printDraft(draft, out)
			return nil
		},
	}
	command.Flags().StringVar(&out, "out", "", "where to write the file (default FOLDER/"+dataset.FileName+")")
	return command
}

func printDraft(draft *dataset.Draft, path string) {
	data := draft.Data
	images, masks := draft.Patterns()
	fmt.Printf("Images: %s\nLabels: %s\nLabelled images: %d\n\n", table.Printable(images), table.Printable(masks),
		len(data.All()))
	classes := table.Table{Header: []string{"Class", "Value", "Pixels %"}, Labels: 2}
	for _, class := range draft.Classes {
		classes.Add(class.Name, strings.Join(class.Values, ", "), fmt.Sprintf("%.2f", class.Share))
	}
	for _, void := range draft.Ignored {
		classes.Add("(ignored)", strings.Join(void.Values, ", "), fmt.Sprintf("%.2f", void.Share))
	}
	fmt.Println(classes.Text())
	for _, choice := range draft.Choices {
		fmt.Printf("- %s.\n", table.Printable(choice))
	}
	warn(data.Notes())
	fmt.Printf("\nWrote %s. Check it, then train with: potts run --data %[1]q\n", path)
}
