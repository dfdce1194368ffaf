package jpeg

import (
	"image"

	"github.com/potts/potts/sdk/kernel"
)

//go:generate go run -modfile=../../../../tools.mod generate.go -out chroma_amd64.s -stubs chroma_amd64.go -pkg jpeg

var useAVX2 = kernel.AVX2()

// A Conversion takes YCbCr to RGB, with weights in units of 2⁻¹⁶.
type Conversion struct {
	black                    int32
	luma, crR, cbG, crG, cbB int32
}

// JPEG uses the whole range of a byte. Lossy WebP, like video, uses 16 to 235,
// which Go's own conversion would leave washed out.
var (
	FullRange  = &Conversion{0, 65536, 91881, 22554, 46802, 116130}
	VideoRange = &Conversion{16, 76309, 104597, 25675, 53279, 132201}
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
	blend := func(i int) int { return 3*int(near[i]) + int(far[i]) }
	double := func(from, to int) {
		for i := from; i < to; i++ {
			before, here, after := blend(max(i-1, 0)), blend(i), blend(min(i+1, len(near)-1))
			out[2*i], out[2*i+1] = uint8((3*here+before+8)>>4), uint8((3*here+after+7)>>4)
		}
	}
	switch {
	case across == 1 && &near[0] == &far[0]:
		copy(out, near)
	case across != 2:
		for x := range out {
			out[x] = uint8((blend(x>>(across/2)) + 2) >> 2)
		}
	case useAVX2 && len(near) > 2:
		body := (len(near) - 2) &^ 15 // of the samples that have two neighbours
		doubleAVX2(out[2:][:2*body], near, far)
		double(0, 1)
		double(1+body, len(near))
	default:
		double(0, len(near))
	}
}

func (w *Conversion) convertRow(rgb, luma, cb, cr []uint8) {
	clip := func(v int32) uint8 {
		if uint32(v) >= 1<<24 {
			return uint8(^(v >> 31))
		}
		return uint8(v >> 16)
	}
	body := 0
	if useAVX2 {
		body = max(len(luma)-2, 0) &^ 7 // its last store runs on into two more pixels
		convertAVX2(rgb, luma[:body], cb, cr, &[6]int32{w.luma, 1<<15 - w.black*w.luma, w.crR, w.cbG, w.crG, w.cbB})
	}
	for x := body; x < len(luma); x++ {
		grey, blue, red := (int32(luma[x])-w.black)*w.luma+1<<15, int32(cb[x])-128, int32(cr[x])-128
		pixel := (*[3]uint8)(rgb[3*x:])
		pixel[0], pixel[1], pixel[2] = clip(grey+w.crR*red), clip(grey-w.cbG*blue-w.crG*red), clip(grey+w.cbB*blue)
	}
}
