package jpeg

import "image"

// A Conversion takes YCbCr to RGB, with weights in units of 2⁻¹⁶.
type Conversion struct {
	gain, offset       int32 // for luma; the offset also holds the half that rounds
	crR, cbG, crG, cbB int32
}

const half = 1 << 15

// JPEG uses the whole range of a byte. Lossy WebP, like video, uses 16 to 235,
// which Go's own conversion would leave washed out.
var (
	FullRange  = &Conversion{65536, half, 91881, 22554, 46802, 116130}
	VideoRange = &Conversion{76309, half - 16*76309, 104597, 25675, 53279, 132201}
)

// ToRGB interpolates chroma that was stored at half size, as libjpeg and
// libwebp do, so that pixels agree with those that other programs see.
func (w *Conversion) ToRGB(m *image.YCbCr) []uint8 {
	width, height := m.Rect.Dx(), m.Rect.Dy()
	across, down := 1, 1
	switch m.SubsampleRatio {
	case image.YCbCrSubsampleRatio422:
		across = 2
	case image.YCbCrSubsampleRatio420:
		across, down = 2, 2
	case image.YCbCrSubsampleRatio440:
		down = 2
	case image.YCbCrSubsampleRatio411:
		across = 4
	case image.YCbCrSubsampleRatio410:
		across, down = 4, 2
	}
	rgb := make([]uint8, 3*width*height)
	columns, rows := (width+across-1)/across, (height+down-1)/down
	cb, cr := make([]uint8, columns*across), make([]uint8, columns*across)
	for y := range height {
		near, far := y/down, y/down
		if down == 2 {
			far = min(max(near+2*(y%2)-1, 0), rows-1)
		}
		widen(cb, m.Cb[near*m.CStride:][:columns], m.Cb[far*m.CStride:], across)
		widen(cr, m.Cr[near*m.CStride:][:columns], m.Cr[far*m.CStride:], across)
		w.convertRow(rgb[3*y*width:], m.Y[y*m.YStride:][:width], cb, cr)
	}
	return rgb
}

// widen gives each pixel its chroma. The nearer sample weighs 3 to 1 each way.
func widen(out, near, far []uint8, across int) {
	rows := chromaRows{out, near, far[:len(near)]}
	switch {
	case across == 1 && &near[0] == &far[0]:
		copy(out, near)
	case across != 2:
		for x := range out {
			out[x] = uint8((rows.blend(x>>(across/2)) + 2) >> 2)
		}
	default:
		body := max(len(near)-2, 0) &^ 15 // of the samples that have two neighbours
		doubleChroma(&chromaRows{out[2:][:2*body], near, rows.far})
		rows.double(out, 0, 1)
		rows.double(out[2*(1+body):], 1+body, len(near))
	}
}

// chromaRows are the argument of doubleChroma, which fills out with two pixels for each sample
// from the second on. It takes a multiple of 16 samples, which must all have two neighbours.
type chromaRows struct{ out, near, far []uint8 }

func doubleChromaPortable(r *chromaRows) { r.double(r.out, 1, 1+len(r.out)/2) }

func (r *chromaRows) blend(i int) int { return 3*int(r.near[i]) + int(r.far[i]) }

func (r *chromaRows) double(out []uint8, from, to int) {
	for i := from; i < to; i++ {
		before, here, after := r.blend(max(i-1, 0)), r.blend(i), r.blend(min(i+1, len(r.near)-1))
		out[2*(i-from)], out[2*(i-from)+1] = uint8((3*here+before+8)>>4), uint8((3*here+after+7)>>4)
	}
}

// A colourRow is the argument of convertColours, which takes a multiple of 8 pixels, and may overwrite the two after them.
type colourRow struct {
	rgb, luma, cb, cr                []uint8
	order                            *[32]uint8
	gain, offset, crR, cbG, crG, cbB int32 // those of a Conversion
}

// pixelOrder puts four reds, four greens and four blues in turn, in each half of a vector.
var pixelOrder = [32]uint8{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11, 16: 0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}

func (w *Conversion) convertRow(rgb, luma, cb, cr []uint8) {
	body := max(len(luma)-2, 0) &^ 7
	convertColours(w.row(rgb[:3*len(luma)], luma[:body], cb, cr))
	convertColoursPortable(w.row(rgb[3*body:], luma[body:], cb[body:], cr[body:]))
}

func (w *Conversion) row(rgb, luma, cb, cr []uint8) *colourRow {
	return &colourRow{rgb, luma, cb[:len(luma)], cr[:len(luma)], &pixelOrder, w.gain, w.offset, w.crR, w.cbG, w.crG, w.cbB}
}

func convertColoursPortable(r *colourRow) {
	clip := func(v int32) uint8 {
		if uint32(v) >= 1<<24 {
			return uint8(^(v >> 31))
		}
		return uint8(v >> 16)
	}
	for x, luma := range r.luma {
		grey, blue, red := int32(luma)*r.gain+r.offset, int32(r.cb[x])-128, int32(r.cr[x])-128
		pixel := (*[3]uint8)(r.rgb[3*x:])
		pixel[0], pixel[1], pixel[2] = clip(grey+r.crR*red), clip(grey-r.cbG*blue-r.crG*red), clip(grey+r.cbB*blue)
	}
}
