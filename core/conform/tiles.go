package conform

import (
	"context"
	"fmt"

	"github.com/potts/potts/sdk/raster"
)

// These checks hold a stage to the traits on which the host relies when it cuts an image into tiles.

const tileTolerance = 1e-3

// reach changes the right-hand end of a long image. Tiles are wrong if that
// shows further off than the stage declares.
func (s *suite) reach(ctx context.Context) error {
	const changedFrom, width, height = 128, 160, 16
	before, after, other := s.example(13, width, height), s.example(13, width, height), s.example(14, width, height)
	for i, in := range after.Inputs {
		from := min(in.Cols(), (changedFrom+in.Cell-1)/in.Cell) * in.Channels
		for row := range in.Rows() * in.Layers() {
			copy(in.Row(row)[from:], other.Inputs[i].Row(row)[from:])
		}
	}
	results, err := s.forward(ctx, s.fitted, before, after)
	if err != nil {
		return err
	}
	a, b, reach := results[0].Output.Field, results[1].Output.Field, int(s.fitted.Traits.Reach)
	for i := range min(len(a.Data), len(b.Data)) {
		gap := changedFrom - (i/a.Channels%a.Cols()+1)*a.Cell
		if gap >= reach && !near(float64(a.Data[i]), float64(b.Data[i]), tileTolerance) {
			return fmt.Errorf("a cell depends on inputs %d pixels away, but its Traits give a Reach of %d", gap+1, reach)
		}
	}
	return nil
}

// reachZ changes the middle of a deep volume.
func (s *suite) reachZ(ctx context.Context) error {
	const middle, side, depth = 24, 8, 48
	before, after := unlabelled(s.labelledVolume(13, side, side, depth)), unlabelled(s.labelledVolume(13, side, side, depth))
	other := s.labelledVolume(14, side, side, depth)
	first, last := middle, middle // of the slices that change
	for i, in := range after.Inputs {
		copy(in.Slice(middle).Data, other.Inputs[i].Slice(middle).Data)
		front := middle - middle%in.CellSlices()
		first, last = min(first, front), max(last, front+in.CellSlices()-1)
	}
	results, err := s.forward(ctx, s.fitted, before, after)
	if err != nil {
		return err
	}
	a, b, reach := results[0].Output.Field, results[1].Output.Field, int(s.fitted.Traits.ReachZ)
	for i := range min(len(a.Data), len(b.Data)) {
		front := i / (a.Channels * a.Cols() * a.Rows()) * a.CellSlices()
		if away := max(front-last, first-(front+a.CellSlices()-1)); away > reach && !near(float64(a.Data[i]), float64(b.Data[i]), tileTolerance) {
			return fmt.Errorf("a cell depends on inputs %d slices away, but its Traits give a ReachZ of %d", away, reach)
		}
	}
	return nil
}

// alignment cuts the left-hand end off an image, at the first place that the stage allows.
// Beyond its reach from the cut, the field must stay the same.
func (s *suite) alignment(ctx context.Context) error {
	const compared, height, mostReach = 32, 16, 512
	align, reach := int(s.fitted.Traits.Align), int(s.fitted.Traits.Reach)
	cut := align
	for _, f := range append([]raster.Field{*s.outputs[0].Output.Field}, s.unseen[0].Inputs...) {
		if f.Cell >= raster.WholeImage || reach > mostReach {
			return nil // no scene of a test's size would show a fault
		}
		for step := cut; cut%f.Cell != 0; {
			cut += step
		}
	}
	whole := s.example(19, cut+reach+compared, height)
	tile, box := whole, whole.Frame.Box()
	box.Min.X = cut
	tile.Frame, tile.Inputs = whole.Frame.WithBox(box), nil
	for _, in := range whole.Inputs {
		tile.Inputs = append(tile.Inputs, rightPart(in, tile.Frame))
	}
	results, err := s.forward(ctx, s.fitted, whole, tile)
	if err != nil {
		return err
	}
	want, got := rightPart(*results[0].Output.Field, tile.Frame), results[1].Output.Field
	for i := range min(len(want.Data), len(got.Data)) {
		if x := i / got.Channels % got.Cols() * got.Cell; x >= reach && !near(float64(want.Data[i]), float64(got.Data[i]), tileTolerance) {
			return fmt.Errorf("its field changes on a tile that starts at pixel %d, but its Traits give an Align of %d", cut, align)
		}
	}
	return nil
}

// rightPart is a field over a frame that lacks some of its columns of cells on the left.
func rightPart(f raster.Field, frame raster.Frame) raster.Field {
	on := f.Lattice
	on.Frame = frame
	part := raster.NewField(on, f.Channels)
	for row := range on.Rows() * on.Layers() {
		copy(part.Row(row), f.Row(row)[frame.X/f.Cell*f.Channels:])
	}
	return part
}
