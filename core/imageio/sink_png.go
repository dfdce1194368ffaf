package imageio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/color"
	"slices"
	"sync"

	"github.com/potts/potts/core/imageio/internal/png"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/pack"
	"github.com/potts/potts/sdk/raster"
)

// NewPNGSink returns a sink for a PNG, in which pixels without data are transparent.
// A PNG is written from top to bottom, so the sink keeps the boxes until Commit, compressed.
func NewPNGSink(path string, width, height int, legend Legend) Sink {
	return &pngSink{path: path, legend: legend, header: Header{Width: width, Height: height}}
}

type pngSink struct {
	path   string
	legend Legend
	header Header

	mu        sync.Mutex
	parts     []packedPart
	lacksData bool
}

type packedPart struct {
	frame  raster.Frame
	labels []byte
	packed bool // a box that is the whole image is not worth compressing
}

func (s *pngSink) Write(part raster.Mask) error {
	if err := s.header.CheckBox(part.Box()); err != nil {
		return fmt.Errorf("cannot write %s: %w", s.path, err)
	}
	kept := packedPart{frame: part.Frame, labels: part.Labels, packed: part.Box() != s.header.Box()}
	if kept.packed {
		kept.labels = pack.Compress(part.Labels)
	}
	kept.labels = bytes.Clone(kept.labels) // which also drops the encoder's spare room
	lacksData := bytes.IndexByte(part.Labels, raster.Ignored) >= 0
	s.mu.Lock()
	defer s.mu.Unlock()
	s.parts, s.lacksData = append(s.parts, kept), s.lacksData || lacksData
	return nil
}

func (s *pngSink) Commit() error {
	style := s.legend.style()
	h := png.Header{Width: s.header.Width, Height: s.header.Height, Channels: style.Samples, Bits: style.Bits, Palette: style.Palette}
	switch {
	case !s.lacksData:
	case h.Palette != nil:
		h.Palette = slices.Concat(h.Palette, make([]color.RGBA, raster.Ignored+1-len(h.Palette)))
		h.Transparency = append(bytes.Repeat([]byte{255}, raster.Ignored), 0)
	default:
		h.Transparency = bytes.Repeat(binary.BigEndian.AppendUint16(nil, uint16(style.NoData)), h.Channels)
	}
	slices.SortFunc(s.parts, func(a, b packedPart) int { return a.frame.Y - b.frame.Y })
	var crossing []raster.Mask // the parts that hold some of the present row
	pixelBytes := style.Samples * style.Bits / 8
	file := png.Encode(h, s.legend.stamp(), func(y int, row []byte) {
		crossing = slices.DeleteFunc(crossing, func(part raster.Mask) bool { return part.Y+part.Height <= y })
		for len(s.parts) > 0 && s.parts[0].frame.Y == y {
			crossing, s.parts = append(crossing, s.parts[0].unpack()), s.parts[1:]
		}
		for _, part := range crossing {
			style.Encode(row[part.X*pixelBytes:], part.Labels[(y-part.Y)*part.Width:][:part.Width])
		}
	})
	return atomicfile.WriteBytes(s.path, file)
}

func (p packedPart) unpack() raster.Mask {
	mask := raster.Mask{Frame: p.frame, Labels: p.labels}
	if p.packed {
		mask.Labels, _ = pack.Expand(nil, p.labels) // Write encoded it
	}
	return mask
}

func (s *pngSink) Discard() {}
