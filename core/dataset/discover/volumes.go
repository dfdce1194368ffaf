package discover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
)

// findVolumes proposes `dimensions: 3` if the first image says that it is a volume, by its header or by a z in its name, and the data set can be read so.
func (d *Draft) findVolumes() {
	first := d.Data.All()[0]
	file, err := imageio.OpenAs(first.Path, imageio.Reading{Axes: d.axes})
	if err != nil || first.IsVolume() {
		return
	}
	slice, volume, saysVolume := "page", "each stack is one volume, as its file says", file.SaysVolume()
	if file.Pages() == 1 {
		slice, volume, saysVolume = "file", "files that differ in the number after z are the slices of one volume", dataset.IsNamedAsSlice(first.Name)
		if !saysVolume {
			return
		}
	}
	d.hasStacks = true
	switch {
	case !saysVolume:
	case !d.folder.proposesVolumes:
		d.choose("each %s is an image of its own, although the files say that they are volumes; `potts init` writes a dataset file that reads them so", slice)
	default:
		d.dimensions = "3"
		if err := d.open(); err != nil {
			d.dimensions = ""
			d.choose("each %s is an image of its own, since the files cannot be read as volumes: %v", slice, err)
			return
		}
		d.choose("%s; without `dimensions: 3`, each %s is an image of its own", volume, slice)
	}
}

// volumeText says what is known of depth and voxel size, and has the keys that the user may need as comments.
func (d *Draft) volumeText() string {
	if d.Data == nil {
		return ""
	}
	var text string
	all := d.Data.All()
	if d.hasStacks && d.dimensions == "" {
		text = "# dimensions: 3            # if the pages of a stack are the slices of one volume\n"
	} else if !all[0].IsVolume() {
		return ""
	}
	if slices.ContainsFunc(all, func(e *dataset.Example) bool { return e.Spacing.Unit == "" }) {
		return text + "# spacing: [2, 0.5, 0.5]   # your distances [z, y, x] between voxels, for files that have none\n# unit: µm\n"
	}
	s := all[0].Spacing
	return text + fmt.Sprintf("# The files give their own spacing, such as [%.4g, %.4g, %.4g] %s along [z, y, x].\n", s.Z, s.Y, s.X, strings.Trim(quote(s.Unit), `"`))
}
