package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/discover"
	"github.com/potts/potts/core/overlay"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/shell"
	"github.com/potts/potts/internal/table"
)

func initCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "init FOLDER",
		Short: "Write a dataset file for a folder of images and labels",
		Long: "Finds the images in a folder and their labels (masks, or LabelMe, COCO, YOLO, CVAT or GIS files), lists the classes\n" +
			"and the files that are left out, and writes a dataset file that says what was chosen and why. Beside it goes\n" +
			"dataset.png, which shows a few images with their labels. If the folder can be read in several ways, each\n" +
			"gets a numbered file and picture, and you choose. A dataset file that exists is never replaced.",
		Example: "  potts init my-folder\n  potts init /read-only/folder --out mine.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if out == "" {
				out = filepath.Join(args[0], dataset.FileName)
			}
			if err := checkAbsent(out); err != nil {
				return err
			}
			drafts, err := discover.Discover(args[0], 0)
			if err != nil {
				return err
			}
			if len(drafts) > 1 {
				return offerDrafts(drafts, out)
			}
			printDraft(drafts[0])
			written, err := writeDraft(drafts[0], out, filepath.Join(filepath.Dir(out), "dataset.png"))
			if err == nil {
				fmt.Printf("\nWrote %s. Check the labels, then train with: potts run --data %s\n", written, shell.Quote(out))
			}
			return err
		},
	}
	command.Flags().StringVar(&out, "out", "", "where to write the file (default FOLDER/"+dataset.FileName+")")
	return command
}

func checkAbsent(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; remove it, or name another file with --out", path)
	}
	return nil
}

// offerDrafts writes a numbered file for each draft, and returns the error that asks the user to choose.
func offerDrafts(drafts []*discover.Draft, out string) error {
	text := fmt.Sprintf("the folder can be read in %d ways, and nothing in it tells which is meant:", len(drafts))
	for i, draft := range drafts {
		path := fmt.Sprintf("%s-%d%s", strings.TrimSuffix(out, filepath.Ext(out)), i+1, filepath.Ext(out))
		if err := checkAbsent(path); err != nil {
			return err
		}
		written, err := writeDraft(draft, path, filepath.Join(filepath.Dir(out), fmt.Sprintf("dataset-%d.png", i+1)))
		if err != nil {
			return err
		}
		text += fmt.Sprintf("\n  %d. %s\n     Wrote %s", i+1, table.Printable(draft.Summary()), written)
	}
	return errors.New(text + "\nLook at the pictures, and rename the right file to " + out)
}

// writeDraft saves the dataset file and its picture, and says which it wrote.
func writeDraft(draft *discover.Draft, path, picturePath string) (written string, err error) {
	text, err := draft.Text(path)
	if err != nil {
		return "", err
	}
	if err := atomicfile.WriteBytes(path, text); err != nil {
		return "", fmt.Errorf("%w; --out FILE puts it elsewhere", err)
	}
	if checkAbsent(picturePath) != nil && !dataset.IsPicture(picturePath) {
		warn([]string{"drew no picture, since " + picturePath + " is a file of yours"})
		return path, nil
	}
	if err := overlay.WriteDataset(picturePath, draft.Data); err != nil {
		return "", fmt.Errorf("wrote %s, but no picture: %w", path, err)
	}
	return path + " and " + picturePath, nil
}

func printDraft(draft *discover.Draft) {
	data := draft.Data
	images, masks := draft.Patterns()
	fmt.Printf("Images: %s\nLabels: %s\nLabelled images: %d\n\n", table.Printable(images), table.Printable(masks), len(data.All()))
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
	warn(append(data.Notes(), draft.LeftOut...))
}
