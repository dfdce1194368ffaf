package paint

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/raster"
)

func TestAVolumeIsPaintedInSlicesAndLabelledWhole(t *testing.T) {
	const depth = 3
	root := t.TempDir()
	header := imageio.Header{Width: scenery.Width, Height: scenery.Height, Depth: depth, Form: imageio.Form{Kind: imageio.NIfTI}}
	scan := imageio.NewVolumeSink(filepath.Join(root, "scan.nii.gz"), header, imageio.Legend{Numbers: []uint16{20, 200}})
	for z := range depth {
		check(t, scan.Write(raster.Mask{Frame: raster.WholeVolume(header.Width, header.Height, depth).Slice(z), Labels: scenery.Mask(z / 2).Labels}))
	}
	check(t, scan.Commit())

	v := serve(t, Config{Folder: root})
	if files := v.painter.folder.listing().Files; len(files) != 1 || len(files[0].Pages) != depth {
		t.Fatalf("it lists %v", files)
	}
	v.scribble(0, scribbler().Scribbles[0])
	v.call("label-all", nil)
	if s := v.await(func(s report) bool { return s.Job.Report != "" }); !strings.HasPrefix(s.Job.Report, "Labelled 1 image") {
		t.Fatal(s.Job.Report)
	}
	last := v.answer(depth - 1)
	if own, first := score.Count(scenery.Mask(1), last, 2).MeanIoU(), score.Count(scenery.Mask(0), last, 2).MeanIoU(); own < first {
		t.Errorf("the last slice's labels fit its own truth with an IoU of %.1f, and the first's with %.1f", own, first)
	}
	v.stop()

	labels, err := imageio.Read(filepath.Join(root, "painted", "predictions", "scan.nii.gz"), 0)
	check(t, err)
	if !bytes.Equal(labels.Slice(depth-1).Uint8, last.Labels) {
		t.Error("the slice that was shown is not that of the volume's labels")
	}
	text, _ := os.ReadFile(filepath.Join(root, dataset.FileName))
	if d, _ := masksOf(t, root); len(d.Train) != 1 || d.Train[0].Depth != depth {
		t.Errorf("the strokes are not those of one volume:\n%s", text)
	}
}
