// Package filterbank computes the 47 channels of colour, edges and texture that
// the Hierarchical Image Model's classifier reads (Zhu et al., NIPS 2008, 2.1).
//
// The paper names the kinds of filter and their number, but gives no list. Its
// differences of offset Gaussians are taken here in their limit, as Gaussian
// derivatives, which can be steered to any angle from five convolutions.
package filterbank

import (
	"math"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "filterbank".
var Stage = sdk.Features[filterbank]("filterbank").Doc(`The 47 channels of colour, edges and texture of the Hierarchical Image Model.
Nine are colour: lightness, the first three bands, Lab a and b, chroma, and the hue's cosine and sine.
Ten are edges: the gradient's size in lightness and in colour, the finest detail, Canny edges, and the gradient's share in six directions.
At each of two scales, 14 are texture: the bright and dark parts of a difference of Gaussians, and first and second differences of offset Gaussians at six angles.
Bands past the third follow as further channels, with neighbours averaged if there are more than 16.
Each is averaged over a cell.`)

const (
	angles          = 6
	colourChannels  = 9
	edgeChannels    = 4 + angles
	textureChannels = 2 + 2*angles
	channels        = colourChannels + edgeChannels + 2*textureChannels

	colourBands = 3
	mostFurther = 16 // channels for the other bands; boxes makes 55 features of each
)

type filterbank struct {
	Cell   int     `default:"4" min:"1" doc:"side of the cells that channels are averaged over, in pixels"`
	Fine   float64 `default:"1" min:"0.5" max:"32" doc:"standard deviation of the smaller texture filters, in pixels"`
	Coarse float64 `default:"2.5" min:"0.5" max:"32" doc:"standard deviation of the larger texture filters, in pixels"`
}

func (f *filterbank) Traits(sdk.Setup) sdk.Traits {
	texture := kernel.GaussianRadius(surround * max(f.Fine, f.Coarse))
	return sdk.Traits{MaxInputs: 1, Reach: max(texture, kernel.GaussianRadius(edgeScale)+cannyReach)}
}

func (f *filterbank) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	image := in[0].Resample(1)
	further := min(max(image.Channels-colourBands, 0), mostFurther)
	out := c.NewField(image.WithCell(f.Cell), channels+further)
	lab := labPlanes(image)
	from := func(channel int) *writer { return newWriter(out, channel) }
	groups := []func(){
		func() { writeTexture(from(colourChannels+edgeChannels+textureChannels), lab[0], f.Coarse) },
		func() { writeTexture(from(colourChannels+edgeChannels), lab[0], f.Fine) },
		func() { writeEdges(from(colourChannels), lab) },
		func() { writeColour(from(0), image, lab) },
	}
	if further > 0 {
		groups = append(groups, func() { writeFurtherBands(from(channels), image, further) })
	}
	parallel.For(c.Threads, len(groups), func(_, i int) { groups[i]() })
	return out, nil
}

// labPlanes returns L*, a* and b*, each divided by 100.
func labPlanes(image raster.Field) (planes [3]kernel.Grid) {
	lab := make([]float32, 3*image.Pixels())
	kernel.Lab(lab, image.Data, image.Channels)
	for band := range planes {
		planes[band] = kernel.NewGrid(image.Width, image.Height, 1)
		for i := range planes[band].Data {
			planes[band].Data[i] = lab[3*i+band] * 0.01
		}
	}
	return planes
}

func writeColour(w *writer, image raster.Field, lab [3]kernel.Grid) {
	const grey = 0.03 // the chroma below which hue fades, being mostly noise
	w.mean(lab[0].Data)
	for band := range colourBands {
		for i := range w.plane {
			w.plane[i] = image.Data[i*image.Channels+min(band, image.Channels-1)]
		}
		w.mean(w.plane)
	}
	a, b := lab[1].Data, lab[2].Data
	w.mean(a)
	w.mean(b)
	chroma := length(a, b)
	w.mean(chroma)
	for _, axis := range [][]float32{a, b} {
		for i, v := range axis {
			w.plane[i] = v / (chroma[i] + grey)
		}
		w.mean(w.plane)
	}
}

// writeFurtherBands shares the bands past the third evenly among so many channels.
func writeFurtherBands(w *writer, image raster.Field, count int) {
	others := image.Channels - colourBands
	for channel := range count {
		from, to := colourBands+channel*others/count, colourBands+(channel+1)*others/count
		for i := range w.plane {
			w.plane[i] = kernel.Sum(image.Vector(i)[from:to]) / float32(to-from)
		}
		w.mean(w.plane)
	}
}

// surround is how much wider the second of a difference of Gaussians is.
const surround = 1.6

func writeTexture(w *writer, lightness kernel.Grid, sigma float64) {
	blobs := derivative(lightness, sigma, 0, 0)
	kernel.Axpy(blobs, -1, derivative(lightness, surround*sigma, 0, 0))
	for _, sign := range []float32{1, -1} {
		kernel.Scale(w.plane, sign, blobs)
		kernel.Clamp(w.plane, w.plane, 0, math.MaxFloat32)
		w.meanRoot(w.plane)
	}
	dx, dy := derivative(lightness, sigma, 1, 0), derivative(lightness, sigma, 0, 1)
	dxx, dxy, dyy := derivative(lightness, sigma, 2, 0), derivative(lightness, sigma, 1, 1), derivative(lightness, sigma, 0, 2)
	for angle := range angles {
		cos, sin := direction(angle)
		kernel.Scale(w.plane, cos, dx)
		kernel.Axpy(w.plane, sin, dy)
		w.meanRoot(w.plane)
		kernel.Scale(w.plane, cos*cos, dxx)
		kernel.Axpy(w.plane, 2*cos*sin, dxy)
		kernel.Axpy(w.plane, sin*sin, dyy)
		w.meanRoot(w.plane)
	}
}

func direction(angle int) (cos, sin float32) {
	s, c := math.Sincos(math.Pi * float64(angle) / angles)
	return float32(c), float32(s)
}

// derivative smooths a plane and differentiates it so many times across and down.
func derivative(plane kernel.Grid, sigma float64, across, down int) []float32 {
	out := kernel.NewGrid(plane.Width, plane.Height, 1)
	kernel.Convolve(out, plane, kernel.Gaussian(sigma, across), kernel.Gaussian(sigma, down))
	return out.Data
}

// length is the Euclidean length of the vector that the planes have at each pixel.
func length(planes ...[]float32) []float32 {
	sum, square := make([]float32, len(planes[0])), make([]float32, len(planes[0]))
	for _, plane := range planes {
		kernel.Times(square, plane, plane)
		kernel.Axpy(sum, 1, square)
	}
	kernel.Sqrt(sum, sum)
	return sum
}
