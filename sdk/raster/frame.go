package raster

// A Frame is the part of an image that a value covers, in pixels. It is the
// whole image unless the host has cut a large one into tiles.
//
// A photograph's frame leaves Z, Depth and ImageDepth zero. So count its slices
// with [Frame.Slices], and not from Depth.
type Frame struct {
	X, Y                    int // the top left corner, within the whole image
	Width, Height           int
	ImageWidth, ImageHeight int

	Z, Depth, ImageDepth int // the same along a volume's slices
	Spacing              Spacing
}

// WholeFrame is the frame of an image that is not tiled.
func WholeFrame(width, height int) Frame {
	return Frame{Width: width, Height: height, ImageWidth: width, ImageHeight: height}
}

// WholeVolume is the frame of a volume that is not tiled. With one slice it is [WholeFrame].
func WholeVolume(width, height, depth int) Frame {
	f := WholeFrame(width, height)
	if depth > 1 {
		f.Depth, f.ImageDepth = depth, depth
	}
	return f
}

// Slices is the frame's depth, which is at least 1.
func (f Frame) Slices() int { return max(f.Depth, 1) }

// Pixels is the number of pixels in all the frame's slices.
func (f Frame) Pixels() int { return f.Width * f.Height * f.Slices() }

// Box is the frame's place in the whole image.
func (f Frame) Box() Box {
	return Box{Point{f.X, f.Y, f.Z}, Point{f.X + f.Width, f.Y + f.Height, f.Z + f.Slices()}}
}

// ImageBox is the box of the whole image.
func (f Frame) ImageBox() Box {
	return Box{Max: Point{f.ImageWidth, f.ImageHeight, max(f.ImageDepth, 1)}}
}

// WithBox is the frame of another part of the same image.
func (f Frame) WithBox(b Box) Frame {
	f.X, f.Y, f.Z = b.Min.X, b.Min.Y, b.Min.Z
	f.Width, f.Height, f.Depth = b.Width(), b.Height(), b.Depth()
	if f.ImageDepth == 0 && f.Depth == 1 {
		f.Depth = 0 // so that equal frames of a photograph compare equal
	}
	return f
}

// Slice is the frame of one slice, counted from the frame's first.
func (f Frame) Slice(z int) Frame {
	b := f.Box()
	b.Min.Z, b.Max.Z = f.Z+z, f.Z+z+1
	return f.WithBox(b)
}
