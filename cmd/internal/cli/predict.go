package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/potts/potts"
	"github.com/potts/potts/internal/phrase"
)

const setFolderUsage = "move a folder that a stage reads, as `PATH=FOLDER`"

func predictCommand(o *options, cluster potts.Cluster) *cobra.Command {
	outputs := potts.LabelOptions{Cluster: cluster}
	var (
		sets    []string
		minSize int64
	)
	command := &cobra.Command{
		Use:   "predict MODEL IMAGE|FOLDER... --out DIR",
		Short: "Label images with a saved model",
		Long: "Predict writes a palette PNG for each image: DIR/NAME.png for a file, and the same path below DIR for an image in a folder.\n" +
			"An image of more than 2³⁰ pixels gives a tiled DIR/NAME.tif instead.\n" +
			"A GeoTIFF also gives DIR/NAME.tif, a map with the same coordinates.\n" +
			"A volume keeps its form, such as DIR/NAME.nii.gz or a stack DIR/NAME.tif, and holds the masks' own values.\n\n" +
			"It goes on past a file that it cannot label. Run again, it skips what this model has already labelled.\n" +
			"Labels from another model are replaced and their extras removed; those of another image of the same name never are.",
		Example: "  potts predict runs/default-1/model.potts photos --out labels --overlays",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if outputs.Out == "" {
				return misuse{errors.New("--out is empty; name a folder")}
			}
			if command.Flags().Changed("min-size") {
				outputs.MinSize = &minSize
			}
			outputs.Objects = outputs.Objects || outputs.ObjectOptions != potts.ObjectOptions{}
			return o.withModel(command.Context(), args[0], sets, func(m *potts.Model) error {
				summary, err := m.LabelFiles(command.Context(), args[1:], outputs)
				if err != nil {
					return err
				}
				warn(summary.Notes())
				fmt.Printf("Labelled %s into %s", phrase.Count(summary.Labelled, "image"), outputs.Out)
				if summary.Skipped > 0 {
					fmt.Printf("; %d more were already there", summary.Skipped)
				}
				fmt.Println()
				fmt.Print(summary.Objects.Text())
				return listFailures(summary.Failures)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&outputs.Out, "out", "", "the `folder` for the results")
	flags.BoolVar(&outputs.Probabilities, "probabilities", false, "also write NAME.npy: calibrated probabilities, height × width × classes; for a GeoTIFF also NAME.probabilities.tif")
	flags.BoolVar(&outputs.Overlays, "overlays", false, "also write NAME.overlay.jpg: the labels drawn over the image")
	flags.BoolVar(&outputs.Masks, "masks", false, "also write NAME.mask.png, in the values of the training masks")
	flags.BoolVar(&outputs.Polygons, "polygons", false, "also write NAME.geojson: the outline of each region, for QGIS or QuPath")
	flags.BoolVar(&outputs.Areas, "areas", false, "also write areas.csv: each image's pixels in each class, and a map's hectares")
	flags.BoolVar(&outputs.Objects, "objects", false, "also write objects.csv, a row for each connected object, and NAME.objects.tif, their numbers")
	flags.Int64Var(&minSize, "min-size", 0, "leave out objects of fewer `pixels`; by default the model's size, which was chosen on held-out images")
	flags.BoolVar(&outputs.SplitTouching, "split-touching", false, "cut touching round objects apart at their necks")
	flags.StringVar(&outputs.Background, "background", "", "the `class` that has no objects, or none; by default the model's")
	flags.BoolVar(&outputs.Parse, "parse", false, "also write NAME.parse.png and NAME.parse.json: a hierarchical model's templates and labels at each level")
	flags.Var(&outputs.Shard, "shard", "label only the I-th of N equal shares, I from 1")
	flags.StringArrayVar(&sets, "set", nil, setFolderUsage)
	cobra.CheckErr(command.MarkFlagRequired("out"))
	return command
}

func listFailures(failures []error) error {
	if len(failures) == 0 {
		return nil
	}
	for _, failure := range failures {
		fmt.Fprintln(os.Stderr, failure)
	}
	return fmt.Errorf("%d of the inputs could not be labelled", len(failures))
}
