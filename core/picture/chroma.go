package picture

import "image"

// lumaChroma converts YCbCr to RGB, with weights in units of 2⁻¹⁶.
type lumaChroma struct {
	black                    int32
	luma, crR, cbG, crG, cbB int32
}

// JPEG uses the whole range of a byte. Lossy WebP, like video, uses 16 to 235,
// which Go's own conversion would leave washed out.
var (
	jpegLevels  = &lumaChroma{0, 65536, 91881, 22554, 46802, 116130}
	videoLevels = &lumaChroma{16, 76309, 104597, 25675, 53279, 132201}
)

// toRGB interpolates chroma that was stored at half size, as libjpeg and
// libwebp do, so that pixels agree with those that other programs see.
func (w *lumaChroma) toRGB(m *image.YCbCr) []uint8 {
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
	cb, cr := make([]int32, columns*across), make([]int32, columns*across)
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

// widen gives each pixel its chroma, less 128. The nearer sample weighs 3 to 1 each way.
func widen(out []int32, near, far []uint8, across int) {
	blend := func(i int) int32 { return 3*int32(near[i]) + int32(far[i]) }
	if across != 2 {
		for x := range out {
			out[x] = (blend(x>>(across/2))+2)>>2 - 128
		}
		return
	}
	before, here := blend(0), blend(0)
	for i := range near {
		after := blend(min(i+1, len(near)-1))
		out[2*i], out[2*i+1] = (3*here+before+8)>>4-128, (3*here+after+7)>>4-128
		before, here = here, after
	}
}

func (w lumaChroma) convertRow(rgb, luma []uint8, cb, cr []int32) {
	clip := func(v int32) uint8 {
		if uint32(v) >= 1<<24 {
			return uint8(^(v >> 31))
		}
		return uint8(v >> 16)
	}
	cb, cr = cb[:len(luma)], cr[:len(luma)]
	for x, y := range luma {
		grey, pixel := (int32(y)-w.black)*w.luma+1<<15, (*[3]uint8)(rgb[3*x:3*x+3])
		pixel[0], pixel[1], pixel[2] = clip(grey+w.crR*cr[x]), clip(grey-w.cbG*cb[x]-w.crG*cr[x]), clip(grey+w.cbB*cb[x])
	}
}
