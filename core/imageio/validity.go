package imageio

import (
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// A Validity names a band, such as a cloud mask, that says which pixels have data. Stages never see the band itself.
type Validity struct {
	Band        int   `json:"band"`            // from 1, as GDAL counts
	Valid       []int `json:"valid,omitempty"` // if set, pixels with any other value have no data
	Invalid     []int `json:"invalid,omitempty"`
	InvalidBits []int `json:"invalid_bits,omitempty"` // from 0, the lowest
}

func (v *Validity) accepts(sample float32) bool {
	value := int(sample)
	return !math.IsNaN(float64(sample)) && (v.Valid == nil || slices.Contains(v.Valid, value)) && !slices.Contains(v.Invalid, value) &&
		!slices.ContainsFunc(v.InvalidBits, func(bit int) bool { return value>>bit&1 == 1 })
}

// Apply returns the image without the band, and without data wherever that says so. A nil Validity changes nothing.
func (v *Validity) Apply(image Source) (Source, error) {
	if v == nil {
		return image, nil
	}
	if bands := image.Header().Bands; bands < max(v.Band, 2) || v.Band < 1 {
		return nil, fmt.Errorf("it has %s, but band %d is to say which pixels of the others are valid", DescribeBands(bands), v.Band)
	}
	return validSource{image, v}, nil
}

type validSource struct {
	Source
	*Validity
}

func (s validSource) Header() Header {
	header := s.Source.Header()
	header.Bands, header.MayLackData = header.Bands-1, true
	return header
}

func (s validSource) Read(box raster.Box) (*Image, error) {
	all, err := s.Source.Read(box)
	if err != nil {
		return nil, err
	}
	band := s.Band - 1
	m := &Image{
		Width: all.Width, Height: all.Height, Depth: all.Depth, Bands: all.Bands - 1, Valid: slices.Clone(all.Valid),
		Uint8: withoutBand(all.Uint8, band, all.Bands), Uint16: withoutBand(all.Uint16, band, all.Bands), Float: withoutBand(all.Float, band, all.Bands),
	}
	for pixel := range box.Pixels() {
		if !s.accepts(all.Sample(pixel, band)) {
			m.invalidate(pixel)
		}
	}
	return m, nil
}

func withoutBand[T sample](samples []T, band, bands int) []T {
	if samples == nil {
		return nil
	}
	kept := make([]T, 0, len(samples)/bands*(bands-1))
	for pixel := range slices.Chunk(samples, bands) {
		kept = append(append(kept, pixel[:band]...), pixel[band+1:]...)
	}
	return kept
}
