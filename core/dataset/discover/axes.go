package discover

import (
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
)

// withAxes returns a reading with the axes that its masks imply, and if those are unsure also without.
func (f *folder) withAxes(r reading) []reading {
	if r.hasShapes() {
		return []reading{r}
	}
	imageFile, maskFile, err := f.open(r, r.labelFiles[0][0])
	if err != nil {
		r.axes = f.fittingAxes(r) // if none fit, opening the data set says why
		return []reading{r}
	}
	axes, sure := imageio.ImpliedAxes(imageFile, maskFile)
	stack := r
	stack.axes = axes
	if sure || axes == "" {
		return []reading{stack}
	}
	stack.meaning, r.meaning = "the planes of a file are slices, as `axes: "+axes+"` says", "the planes of a file are colours"
	return []reading{stack, r}
}

// fittingAxes are for arrays that cannot be opened without any. They are the first under which a mask fits its image.
func (f *folder) fittingAxes(r reading) string {
	for _, r.axes = range []string{"CYX", "YXC", "ZYX", "ZYXC"} {
		image, mask, err := f.open(r, r.labelFiles[0][0])
		if err == nil && slices.EqualFunc(image.Headers(), mask.Headers(), func(a, b imageio.Header) bool { return a.Box() == b.Box() }) {
			return r.axes
		}
	}
	return ""
}

// open reads the headers of one of a reading's masks and of its image.
func (f *folder) open(r reading, m paths.Match) (image, mask *imageio.File, err error) {
	reading := imageio.Reading{Axes: r.axes}
	own := slices.IndexFunc(r.imageFiles[0], func(image paths.Match) bool { return keyOf(image) == keyOf(m) })
	if own < 0 {
		return nil, nil, fmt.Errorf("%s has no image", m.Written)
	}
	image, imageErr := imageio.OpenAs(f.path(r.imageFiles[0][own].Written), reading)
	mask, maskErr := imageio.OpenAs(f.path(m.Written), reading.ForMask())
	return image, mask, errors.Join(imageErr, maskErr)
}
