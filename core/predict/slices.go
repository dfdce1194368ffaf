package predict

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/sdk/raster"
)

// A volume that came as a file for each slice has its masks in a folder, under the names of those files.
const slicesSuffix = ".masks"

var slicesExtra = extra{
	suffix: slicesSuffix,
	wanted: func(x Extras, e *dataset.Example) bool { return x.Masks && e.SlicePaths() != nil },
	open:   openSlices,
	isOwn: func(folder string) bool {
		masks, err := masksIn(folder)
		return err == nil && !slices.ContainsFunc(masks, func(path string) bool { return !isSliceMask(path) })
	},
	suffices: Options.hasSlices,
	remove:   removeSlices,
}

func isSliceMask(path string) bool {
	return strings.HasSuffix(filepath.Dir(path), slicesSuffix) && stamped(slicesSuffix)(path)
}

// masksIn passes over other files, such as those that a file manager leaves.
func masksIn(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, pngFormat.labelSuffix) && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths, err
}

// hasSlices reports whether no slice's mask is missing, as after a kill.
func (o Options) hasSlices(e *dataset.Example) bool {
	masks, _ := masksIn(o.path(e, slicesSuffix)) // a folder that cannot be read has none
	return len(masks) == e.Depth
}

func removeSlices(folder string) error {
	masks, err := masksIn(folder)
	for i := 0; i < len(masks) && err == nil; i++ {
		err = remove(masks[i])
	}
	_ = os.Remove(folder) // it stays if it holds other files
	return err
}

// A slicesSink has a file for each slice.
type slicesSink []imageio.Sink

func openSlices(o Options, e *dataset.Example, folder string) (sink, error) {
	var files slicesSink
	legend := maskLegend(o.Model.Classes, slicesSuffix)
	for _, path := range e.SlicePaths() {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + pngFormat.labelSuffix
		files = append(files, imageio.NewPNGSink(filepath.Join(folder, name), e.Width, e.Height, legend))
	}
	return files, nil
}

func (s slicesSink) add(_ infer.Tile, labels raster.Mask) (err error) {
	flat := raster.WholeFrame(labels.ImageWidth, labels.ImageHeight).WithBox(raster.Rect(labels.X, labels.Y, labels.X+labels.Width, labels.Y+labels.Height))
	for z := 0; z < labels.Slices() && err == nil; z++ {
		err = s[labels.Z+z].Write(raster.Mask{Frame: flat, Labels: labels.Slice(z).Labels})
	}
	return err
}

func (s slicesSink) commit(infer.Labelled) (err error) {
	for z := 0; z < len(s) && err == nil; z++ {
		err = s[z].Commit()
	}
	return err
}

func (s slicesSink) discard() {
	for _, file := range s {
		file.Discard()
	}
}
