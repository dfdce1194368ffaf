package tiff

import (
	"slices"
	"strconv"
	"strings"
)

// ImageJ's description is lines of key=value.

func (f *File) isImageJ() bool { return strings.HasPrefix(f.description, "ImageJ=") }

func (f *File) imageJValue(key string) string {
	if !f.isImageJ() {
		return ""
	}
	_, rest, _ := strings.Cut(f.description, "\n"+key+"=")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// imageJNumber is 1 if the key is absent.
func (f *File) imageJNumber(key string) int {
	n, _ := strconv.Atoi(f.imageJValue(key)) // too large a number comes back as the largest
	return min(max(n, 1), MaxPages+1)
}

// imageJImages joins the pages that are channels of one image. It returns nil if there are none.
func (f *File) imageJImages() (images [][]*Page) {
	channels, apart := f.imageJNumber("channels"), 1
	// The order names the axes from the one that varies fastest, as in "czt", the default.
	if faster, _, stated := strings.Cut(strings.ToLower(f.imageJValue("order")), "c"); stated {
		if strings.Contains(faster, "z") {
			apart *= f.imageJNumber("slices")
		}
		if strings.Contains(faster, "t") {
			apart *= f.imageJNumber("frames")
		}
	}
	unlike := func(p *Page) bool { return p.Samples > 1 || !p.IsLike(f.Pages[0]) }
	if channels == 1 || len(f.Pages)%(channels*apart) != 0 || slices.ContainsFunc(f.Pages, unlike) {
		return nil
	}
	return GroupChannels(f.Pages, channels, apart)
}

// GroupChannels lists the planes of each image of a stack in which an image's
// channels lie a number of planes apart.
func GroupChannels[Plane any](planes []Plane, channels, apart int) [][]Plane {
	images := make([][]Plane, len(planes)/channels)
	for i := range images {
		first := i/apart*apart*channels + i%apart
		for channel := range channels {
			images[i] = append(images[i], planes[first+channel*apart])
		}
	}
	return images
}
