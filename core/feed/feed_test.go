package feed

import (
	"slices"
	"testing"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// numbered is a volume whose inputs hold their cells' corners. Class 1 is one
// pixel, class 0 the rest of its first two slices, and its first column has no data.
func numbered() *Feeder[int] {
	frame := raster.WholeVolume(30, 20, 4)
	e := wire.Example{Frame: frame, Mask: noLabels(frame), Valid: slices.Repeat([]uint8{1}, frame.Pixels())}
	clear(e.Mask[:2*30*20])
	e.Mask[30*20+5*30+29] = 1
	for pixel := 0; pixel < frame.Pixels(); pixel += frame.Width {
		e.Valid[pixel], e.Mask[pixel] = 0, raster.Ignored
	}
	for _, cell := range []int{1, 4} {
		field := raster.NewField(raster.Lattice{Frame: frame, Cell: cell}, 3)
		for i := range field.Cells() {
			copy(field.Vector(i), corner(field.Lattice, i))
		}
		e.Inputs = append(e.Inputs, field)
	}
	return &Feeder[int]{Train: Computed{e}, Validation: Computed{}, Inputs: e.Inputs, Classes: 2, Threads: 1, StoredView: true}
}

func corner(on raster.Lattice, cell int) []float32 {
	return []float32{float32(on.X + cell%on.Cols()*on.Cell), float32(on.Y + cell/on.Cols()%on.Rows()*on.Cell), float32(on.Z + cell/on.Cols()/on.Rows())}
}

func gather(t *testing.T, f *Feeder[int], pull *protocol.Pull) (all remote.Batch) {
	t.Helper()
	for batch, err := range f.Pass(t.Context(), pull) {
		if err != nil {
			t.Fatal(err)
		}
		all.Examples, all.Labels, all.Values = append(all.Examples, batch.Examples...), append(all.Labels, batch.Labels...), append(all.Values, batch.Values...)
	}
	return all
}

func TestCropsHoldALabelAndKeepTheirInputsInPlace(t *testing.T) {
	crops, rare := gather(t, numbered(), &protocol.Pull{Crops: &protocol.Crops{Count: 40, Width: 8, Height: 12, Depth: 2, Balance: 1}}).Examples, 0
	if len(crops) != 40 {
		t.Fatalf("%d crops came", len(crops))
	}
	for _, crop := range crops {
		if box := crop.Frame.Box(); box.Width() != 8 && box.Max.X != 30 || box.Height() != 12 || box.Depth() != 2 || slices.Min(crop.Mask) == raster.Ignored {
			t.Errorf("the crop %v has the wrong size, or no label", box)
		}
		if slices.Contains(crop.Mask, 1) {
			rare++
		}
		for _, input := range crop.Inputs {
			for cell := range input.Cells() {
				if want := corner(input.Lattice, cell); !slices.Equal(input.Vector(cell), want) {
					t.Fatalf("the cell at %v is from %v", want, input.Vector(cell))
				}
			}
		}
	}
	if rare == 0 {
		t.Error("no balanced crop has the rare class")
	}
}

func TestPixelsWithoutDataAreNeverSampled(t *testing.T) {
	samples := gather(t, numbered(), &protocol.Pull{Sampling: &protocol.Sampling{Unlabelled: true}})
	if len(samples.Labels) != 29*20*4 {
		t.Errorf("%d pixels were sampled", len(samples.Labels))
	}
	for row := range slices.Chunk(samples.Values, 6) {
		if row[0] == 0 {
			t.Fatalf("%v was sampled", row[:3])
		}
	}
}

func TestAnUnsupervisedStageSeesNoLabel(t *testing.T) {
	f := numbered()
	f.Unsupervised = true
	profile, err := f.Profile()
	samples, examples := gather(t, f, &protocol.Pull{Sampling: &protocol.Sampling{Count: 50}}), gather(t, f, &protocol.Pull{}).Examples
	if err != nil || slices.Max(profile.Train.Labelled) != 0 || len(samples.Labels) != 50 || slices.Min(slices.Concat(samples.Labels, examples[0].Mask)) != raster.Ignored {
		t.Errorf("it was told of %v labelled pixels, and sampled %v (%v)", profile.GetTrain().GetLabelled(), samples.Labels, err)
	}
}
