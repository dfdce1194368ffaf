package imageio

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio/internal/tiff"
)

var axesPattern = regexp.MustCompile(`^[TZC]*YX[TZC]?$`)

// CheckAxes is an error unless text is empty or names a stack's axes in the order
// of NumPy's shape: Y and X, C for channels, Z for slices and T for times. Each
// slice and time is a page.
func CheckAxes(text string) error {
	repeats := func(axis rune) bool { return strings.Count(text, string(axis)) > 1 }
	if text != "" && (!axesPattern.MatchString(text) || strings.ContainsFunc(text, repeats)) {
		return fmt.Errorf("%q names no axes; write them in the order of the array's shape, such as ZYX for slices, "+
			"CYX or YXC for channels, or ZCYX for both", text)
	}
	return nil
}

// ForMask is the reading of the masks that go with images, which have no channels.
func (r Reading) ForMask() Reading {
	return Reading{Axes: strings.ReplaceAll(r.Axes, "C", ""), Dimensions: r.Dimensions, Directions: r.Directions}
}

// splitAxes returns the axes before and after the rows and columns.
func splitAxes(axes string) (before, after string) {
	before, after, _ = strings.Cut(axes, "YX")
	return before, after
}

// arrange makes pages of an array's planes. sizes has the lengths of the axes
// that precede Y, as far as the file tells them.
func arrange(planes []page, sizes []int, axes string) ([]page, error) {
	before, after := splitAxes(axes)
	pages := planes
	if channelAxis := strings.Index(before, "C"); channelAxis >= 0 {
		if len(sizes) != len(before) {
			sizes = slices.DeleteFunc(slices.Clone(sizes), func(size int) bool { return size == 1 })
		}
		// Axes are matched from the last, so that CYX also suits a stack of such images.
		channelAxis += len(sizes) - len(before)
		if channelAxis < 0 && len(planes) > 1 || channelAxis >= 0 && len(sizes) < len(before) && len(sizes) > 1 {
			return nil, fmt.Errorf("its %d planes cannot be arranged as %s, since it does not say how many are channels; "+
				"save it from ImageJ as a hyperstack, or with tifffile", len(planes), axes)
		}
		if channelAxis >= 0 {
			pages = nil
			for _, channels := range tiff.GroupChannels(planes, sizes[channelAxis], product(sizes[channelAxis+1:])) {
				pages = append(pages, joinChannels(channels))
			}
		}
	}
	if before != "" {
		numberVolumes(pages, sizes, before)
	}
	if after == "" || after == "C" {
		return pages, nil
	}
	var sliced []page
	for i, p := range pages {
		for band, slice := range splitBands(p) {
			slice.volume = i
			if after == "T" {
				slice.volume = p.volume*p.storedBands() + band
			}
			sliced = append(sliced, slice)
		}
	}
	return sliced, nil
}

// numberVolumes gives one number to the pages that differ only in Z. The axes are matched with the sizes from the last.
func numberVolumes(pages []page, sizes []int, axes string) {
	depth, apart := 1, 1
	if z := strings.Index(axes, "Z"); z >= 0 {
		switch faster := axes[z+1:]; {
		case !strings.Contains(axes, "T") && len(sizes) <= len(axes):
			depth = len(pages)
		case len(sizes) < len(axes):
			depth = 0
		case strings.Contains(faster, "T"):
			apart = sizes[len(sizes)-len(faster)+strings.Index(faster, "T")]
			fallthrough
		default:
			depth = sizes[len(sizes)-len(faster)-1]
		}
	}
	for i := range pages {
		pages[i].volume = unknownVolume
		if depth > 0 {
			pages[i].volume = i - i/apart%depth*apart
		}
	}
}

func product(sizes []int) int {
	n := 1
	for _, size := range sizes {
		n *= size
	}
	return n
}

// ImpliedAxes returns the axes under which a stack pairs with its mask, or "" if
// they pair as they are or in no way. sure is false if the mask's three or four
// planes could be colours as well as slices.
func ImpliedAxes(image, mask *File) (axes string, sure bool) {
	maskBands := mask.pages[0].storedBands()
	switch {
	case image.pages[0].Form.Kind == NIfTI:
		if len(image.pages) > 1 && len(mask.pages) == 1 {
			return "CZYX", true
		}
		return "", true
	case mask.planes == 1 && len(image.pages) > 1 && image.planes == len(image.pages):
		return "CYX", true
	case mask.planes == 1 || mask.planes != image.planes || len(mask.pages) == mask.planes && len(image.pages) == image.planes:
		return "", true
	case len(mask.pages) == mask.planes:
		return "ZYX", true
	case mask.isArray:
		return "ZYX", maskBands != 3 && maskBands != 4 || len(image.pages) == image.planes
	}
	return "", true
}
