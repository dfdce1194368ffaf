package imageio

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/potts/potts/core/imageio/internal/nifti"
	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// A Form is how a volume was stored, so that its labels can be stored alike.
type Form struct {
	Kind FormKind
	// Directions are those of a NIfTI file's axes, as in "RAS", if it has any.
	Directions string

	axes     string // of space, as in a [voxelArray]
	geometry nifti.Geometry
}

// IsTurned reports whether a NIfTI file is read another way round than it is stored.
func (f Form) IsTurned() bool { return f.Kind == NIfTI && f.axes != "ZYX" }

// A FormKind is a kind of file that holds volumes.
type FormKind int

// A picture is Flat. A stack of any other pages or files counts as ImageJ's.
const (
	Flat FormKind = iota
	ImageJ
	OME
	NIfTI
	Array
)

// LengthUnit spells a unit of length as headers do: "um" and "micron" are "µm".
func LengthUnit(text string) string { return tiff.LengthUnit(text) }

// Metres is the length of a unit that is spelt so, or 0 if it is not known.
func Metres(unit string) float64 { return tiff.Metres(unit) }

// spacingOf is a file's own spacing if that has a unit, and otherwise the reading's as far as it goes.
func (r Reading) spacingOf(own raster.Spacing) raster.Spacing {
	switch {
	case own.Unit != "":
	case r.Spacing.X > 0:
		return r.Spacing
	case own.X > 0:
		own.Unit = r.Spacing.Unit
	}
	return own
}

// ForMaskOf is [Reading.ForMask] for the mask of one image. A NIfTI mask that has no place of its own lies as its image does.
func (r Reading) ForMaskOf(image Header) Reading {
	mask := r.ForMask()
	mask.maskOf, mask.Directions = &image.Form, cmp.Or(r.Directions, image.Form.Directions)
	if image.Depth > 1 {
		mask.Dimensions = 3
	}
	return mask
}

// SaysVolume reports whether the file itself calls its pages the slices of a volume.
func (f *File) SaysVolume() bool { return f.saysVolume }

// unknownVolume marks the pages of a file that has several axes, and does not say which is depth.
const unknownVolume = -1

// stackPages joins the pages that are slices of one volume.
func stackPages(pages []page, kind FormKind) ([]page, error) {
	var stacks [][]page
	places := map[int]int{}
	for _, p := range pages {
		if p.volume == unknownVolume {
			return nil, errors.New("it does not say which of its pages are slices, channels and time points; " +
				"name its axes in the dataset file, as in `axes: TZYX` or `axes: ZCYX`, or save it from ImageJ as a hyperstack")
		}
		if _, seen := places[p.volume]; !seen {
			places[p.volume], stacks = len(stacks), append(stacks, nil)
		}
		stacks[places[p.volume]] = append(stacks[places[p.volume]], p)
	}
	volumes := make([]page, len(stacks))
	for i, stack := range stacks {
		if len(stack) == 1 {
			volumes[i] = stack[0]
			continue
		}
		headers := make([]Header, len(stack))
		for z, p := range stack {
			headers[z] = p.viewed()
			if !headers[z].stacksOn(headers[0]) || p.indexed != stack[0].indexed {
				return nil, fmt.Errorf("its slice %d differs from the first in size or type, so they make no volume", z+1)
			}
		}
		volumes[i] = page{Header: stackedHeader(headers, kind), indexed: stack[0].indexed, decode: func(box raster.Box, use purpose) (*Stored, error) {
			return readSlices(box, func(z int, part raster.Box) (*Stored, error) { return stack[z].read(part, use) })
		}}
	}
	return volumes, nil
}

func (h Header) stacksOn(other Header) bool {
	return h.Box() == other.Box() && h.Bands == other.Bands && h.Deep == other.Deep && h.Alpha == other.Alpha
}

// stackedHeader describes the volume that some slices make.
func stackedHeader(headers []Header, kind FormKind) Header {
	// Each box decodes the whole of a slice that has no tiles or strips. That pays only if the volume is hard to hold.
	const mostHeldSamples = 1 << 27
	h := headers[0]
	h.Depth, h.Orientation, h.Form = len(headers), 0, Form{Kind: kind, axes: "ZYX"}
	h.MayLackData = slices.ContainsFunc(headers, func(slice Header) bool { return slice.MayLackData })
	if !h.ByBoxes && h.Box().Pixels()*h.Bands > mostHeldSamples {
		h.ByBoxes, h.Unit.X, h.Unit.Y = true, h.Width, h.Height
	}
	return h
}

// readSlices joins the parts of a box that lie in each slice. It holds only a few of those at a time.
func readSlices(box raster.Box, read func(z int, part raster.Box) (*Stored, error)) (*Stored, error) {
	part := raster.Rect(box.Min.X, box.Min.Y, box.Max.X, box.Max.Y)
	var volume Stored
	threads := runtime.GOMAXPROCS(0)
	for first := box.Min.Z; first < box.Max.Z; first += threads {
		parts, failures := make([]*Stored, min(threads, box.Max.Z-first)), make([]error, threads)
		parallel.For(threads, len(parts), func(_, i int) { parts[i], failures[i] = read(first+i, part) })
		if err := cmp.Or(failures...); err != nil {
			return nil, err
		}
		if first == box.Min.Z {
			volume = *parts[0]
			volume.Image = Image{Width: box.Width(), Height: box.Height(), Depth: box.Depth(), Bands: volume.Bands}
		}
		for i, slice := range parts {
			if err := volume.setSlice(first+i-box.Min.Z, slice); err != nil {
				return nil, fmt.Errorf("slice %d %w", first+i+1, err)
			}
		}
	}
	return &volume, nil
}

func (s *Stored) setSlice(z int, slice *Stored) error {
	if z > 0 && (typeOf(&s.Image) != typeOf(&slice.Image) || s.Bands != slice.Bands || !slices.Equal(s.Palette, slice.Palette)) {
		return errors.New("has another sample type or palette than those before it; save all slices in one way")
	}
	area := s.Width * s.Height
	place(&s.Uint8, slice.Uint8, z, s.Depth)
	place(&s.Uint16, slice.Uint16, z, s.Depth)
	place(&s.Float, slice.Float, z, s.Depth)
	for pixel, valid := range slice.Valid {
		if !valid {
			s.invalidate(z*area + pixel)
		}
	}
	return nil
}

// typeOf tells which of an image's kinds of sample is set.
func typeOf(m *Image) [2]bool { return [2]bool{m.Uint8 != nil, m.Uint16 != nil} }

func place[T sample](volume *[]T, slice []T, z, depth int) {
	if *volume == nil && slice != nil {
		*volume = make([]T, depth*len(slice))
	}
	copy((*volume)[z*len(slice):], slice)
}

// slicesOf makes a page of each slice of a volume.
func slicesOf(volume page) []page {
	pages, decode := make([]page, volume.Depth), volume.decode
	if !volume.ByBoxes {
		decode = sharingWhole(volume)
	}
	for z := range pages {
		pages[z] = page{Header: volume.Header, decode: func(box raster.Box, use purpose) (*Stored, error) {
			box.Min.Z, box.Max.Z = z, z+1
			return decode(box, use)
		}}
		pages[z].Depth, pages[z].Form.Kind = 1, Flat
	}
	return pages
}

// sharingWhole cuts boxes from one decoded copy of a volume, which lasts until the next garbage collection.
func sharingWhole(volume page) func(raster.Box, purpose) (*Stored, error) {
	var (
		mu     sync.Mutex
		shared weak.Pointer[Stored]
	)
	return func(box raster.Box, use purpose) (_ *Stored, err error) {
		mu.Lock()
		defer mu.Unlock()
		whole := shared.Value()
		if whole == nil {
			whole, err = volume.decode(volume.Box(), use)
			if err != nil || box == volume.Box() {
				return whole, err
			}
			shared = weak.Make(whole)
		}
		part := *whole
		part.Image = *whole.Crop(box)
		return &part, nil
	}
}

// Slices yields each slice as an image of its own, which shares the memory.
func (s *Stored) Slices() iter.Seq[*Stored] {
	return func(yield func(*Stored) bool) {
		for z := range s.Box().Depth() {
			slice := *s
			slice.Image, slice.Origin.Z = *s.Slice(z), s.Origin.Z+z
			if !yield(&slice) {
				return
			}
		}
	}
}

// Slice is one slice of a volume. It shares the memory.
func (m *Image) Slice(z int) *Image {
	depth := m.Box().Depth()
	return &Image{
		Width: m.Width, Height: m.Height, Depth: 1, Bands: m.Bands,
		Uint8: nth(m.Uint8, z, depth), Uint16: nth(m.Uint16, z, depth), Float: nth(m.Float, z, depth), Valid: nth(m.Valid, z, depth),
	}
}

// nth is one of some equal parts, or nil of nil.
func nth[T any](all []T, i, parts int) []T {
	size := len(all) / parts
	return all[i*size:][:size:size]
}

// StackSources makes a volume of pictures. names has one for each, for messages.
func StackSources(sources []Source, names []string) (Source, error) {
	headers := make([]Header, len(sources))
	for z, source := range sources {
		headers[z] = source.Header()
		if !headers[z].stacksOn(headers[0]) {
			return nil, fmt.Errorf("%s and %s differ in size or type, so they cannot be slices of one volume", names[0], names[z])
		}
	}
	return stackedSource{stackedHeader(headers, ImageJ), sources}, nil
}

type stackedSource struct {
	header Header
	slices []Source
}

func (s stackedSource) Header() Header { return s.header }

func (s stackedSource) Read(box raster.Box) (*Image, error) {
	if err := s.header.CheckBox(box); err != nil {
		return nil, err
	}
	volume, err := readSlices(box, func(z int, part raster.Box) (*Stored, error) {
		slice, err := s.slices[z].Read(part)
		if err != nil {
			return nil, err
		}
		return &Stored{Image: *slice}, nil
	})
	if err != nil {
		return nil, err
	}
	return &volume.Image, nil
}
