package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/npy"
)

// A patchwork is a synthetic data set that can grow in any one way. Its images are wavy grids of
// patches on a background. Each class has a spectrum and stripes of its own, under noise.
type patchwork struct {
	count, width, height, depth int
	classes, bands              int
	patch                       int  // the side of a patch, in pixels
	onMap                       bool // a GeoTIFF, with a polygon in each patch for its labels
}

const (
	patchWave = 0.08 // how far the grid's lines wander, as a share of a patch
	patchRim  = 0.12 // the share of a patch on each side that is background

	// The map is in UTM zone 32 north.
	mapSystem, mapWest, mapNorth, mapPixel = 32632, 400_000, 5_000_000, 10
)

// label is the class at a point of an image.
func (p patchwork) label(image int, x, y, z float64) uint8 {
	u, v, w := x/float64(p.patch), y/float64(p.patch), z/float64(p.patch)+0.5
	patch := uint64(image)
	for _, along := range [...]float64{u + patchWave*math.Sin(5*v), v + patchWave*math.Sin(4*u), w} {
		whole := math.Floor(along)
		if math.Abs(along-whole-0.5) > 0.5-patchRim {
			return 0
		}
		patch = patch<<16 | uint64(whole+1)
	}
	return uint8(1 + rand.NewPCG(patch, patch).Uint64()%uint64(p.classes-1))
}

func (p patchwork) draw(image int) (samples, labels []uint8) {
	const darkest, spread, stripes, noise = 70, 116, 20, 50
	spectra, random := make([]float64, p.classes*p.bands), rand.New(rand.NewPCG(0, 0))
	for i := range spectra {
		spectra[i] = darkest + spread*random.Float64()
	}
	random = rand.New(rand.NewPCG(1, uint64(image)))
	for i := range p.width * p.height * p.depth {
		x, y, z := float64(i%p.width), float64(i/p.width%p.height), float64(i/p.width/p.height)
		label := p.label(image, x, y, z)
		sin, cos := math.Sincos(float64(label))
		stripe := stripes * math.Sin(x*cos+y*sin)
		labels = append(labels, label)
		for _, level := range spectra[int(label)*p.bands:][:p.bands] {
			samples = append(samples, uint8(level+stripe+noise*(2*random.Float64()-1)))
		}
	}
	return samples, labels
}

// inArrays reports whether the images are saved as .npy files, since no PNG could hold them.
func (p patchwork) inArrays() bool { return !p.onMap && (p.depth > 1 || p.bands > 3) }

// save writes the folders images and masks, and a dataset file, as a user might have them.
func (p patchwork) save(folder string) {
	images, masks := filepath.Join(folder, "images"), filepath.Join(folder, "masks")
	check(os.MkdirAll(images, 0o777))
	check(os.MkdirAll(masks, 0o777))
	description := "images: images/*.png\nmasks: masks/*.png\n"
	for i := range p.count {
		samples, labels := p.draw(i)
		image, mask := filepath.Join(images, fmt.Sprint("a", i)), filepath.Join(masks, fmt.Sprint("a", i))
		switch {
		case p.onMap:
			description = "images: images/*.tif\nmasks: masks/*.geojson\n"
			p.saveMap(image+".tif", samples)
			p.savePolygons(mask+".geojson", i)
		case p.depth > 1:
			description = "images: images/*.npy\nmasks: masks/*.npy\ndimensions: 3\n"
			saveArray(image+".npy", samples, p.depth, p.height, p.width)
			saveArray(mask+".npy", labels, p.depth, p.height, p.width)
		case p.inArrays():
			description = "images: images/*.npy\nmasks: masks/*.npy\naxes: YXC\n"
			saveArray(image+".npy", samples, p.height, p.width, p.bands)
			saveArray(mask+".npy", labels, p.height, p.width)
		default:
			check(imageio.WritePNG(image+".png", &imageio.Image{Width: p.width, Height: p.height, Bands: p.bands, Uint8: samples}, ""))
			check(imageio.WritePNG(mask+".png", &imageio.Image{Width: p.width, Height: p.height, Bands: 1, Uint8: labels}, ""))
		}
	}
	description += "classes:\n"
	if !p.onMap { // where the ground between the polygons is unlabelled
		description += "  background: 0\n"
	}
	for label := 1; label < p.classes; label++ {
		description += fmt.Sprintf("  class%d: %[1]d\n", label)
	}
	check(os.WriteFile(filepath.Join(folder, "dataset.yaml"), []byte(description), 0o666))
}

func saveArray(path string, values []uint8, shape ...int) {
	var file bytes.Buffer
	check(npy.Write(&file, shape, values))
	check(os.WriteFile(path, file.Bytes(), 0o666))
}

func (p patchwork) saveMap(path string, samples []uint8) {
	const modelKey, projected, systemKey = 1024, 1, 3072
	place := geo.FromTags(geo.Tags{
		Scale: []float64{mapPixel, mapPixel, 0}, Tiepoints: []float64{0, 0, 0, mapWest, mapNorth, 0},
		Keys: []int{1, 1, 0, 2, modelKey, 0, 1, projected, systemKey, 0, 1, mapSystem},
	})
	sink := must(imageio.NewBandSink(path, imageio.Header{Width: p.width, Height: p.height, Depth: 1, Place: place}, make([]string, p.bands), ""))
	row := make([]float32, p.width*p.bands)
	for y := range p.height {
		for i := range row {
			row[i] = float32(samples[y*len(row)+i])
		}
		check(sink.WriteRow(0, y, p.width, row))
	}
	check(sink.Commit())
}

// savePolygons draws a square in the middle of each patch.
func (p patchwork) savePolygons(path string, image int) {
	type object = map[string]any
	var features []object
	for y := p.patch / 2; y < p.height; y += p.patch {
		for x := p.patch / 2; x < p.width; x += p.patch {
			east, north, half := mapWest+mapPixel*x, mapNorth-mapPixel*y, mapPixel*p.patch/5
			ring := [][2]int{{east - half, north - half}, {east + half, north - half}, {east + half, north + half}, {east - half, north + half}, {east - half, north - half}}
			features = append(features, object{
				"type": "Feature", "properties": object{"class": p.label(image, float64(x), float64(y), 0)},
				"geometry": object{"type": "Polygon", "coordinates": [][][2]int{ring}},
			})
		}
	}
	system := object{"type": "name", "properties": object{"name": fmt.Sprint("EPSG:", mapSystem)}}
	check(os.WriteFile(path, must(json.Marshal(object{"type": "FeatureCollection", "crs": system, "features": features})), 0o666))
}
