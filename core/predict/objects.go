package predict

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/internal/pack"
	"github.com/potts/potts/sdk/raster"
)

// ObjectOptions say which regions of the labels are objects. The zero value takes what the model chose in training.
type ObjectOptions struct {
	// MinSize, if set, is the fewest pixels that an object of any class has.
	MinSize *int64
	// SplitTouching cuts an object in two where it has a neck.
	SplitTouching bool
	// Background, if set, names the class that has no objects, or is "none".
	Background string
}

// Rule is the model's, with the options in place of its parts.
func (o ObjectOptions) Rule(m *model.Model) (objects.Rule, error) {
	rule, classes := m.Objects, dataset.ClassNames(m.Classes)
	rule.Split = o.SplitTouching
	if o.MinSize != nil {
		if *o.MinSize < 0 {
			return rule, fmt.Errorf("the least size of an object is a number of pixels, and cannot be %d", *o.MinSize)
		}
		rule.MinPixels = slices.Repeat([]int64{max(*o.MinSize, 1)}, len(classes))
	}
	switch label := slices.Index(classes, o.Background); {
	case label >= 0:
		rule.Background = new(uint8(label))
	case o.Background == "none":
		rule.Background = nil
	case o.Background != "":
		return rule, fmt.Errorf("the background cannot be %q; give one of the model's classes (%s), or none", o.Background, strings.Join(classes, ", "))
	}
	return rule, nil
}

// An Object is a connected region of one class, measured.
type Object struct {
	Number int // from 1 in each image, in the order of the objects' first pixels
	Class  string
	Pixels int64
	// Size is its area or volume in Unit, such as "µm³". Where a pixel's size is not known, that is "pixels" or "voxels".
	Size float64
	Unit string
	objects.Shape
	LengthUnit string
	MapX, MapY float64 // its centre, if the image is a map
	// Confidence is the mean probability of its class, and Intensity the mean of each band as the image stores it.
	Confidence float64
	Intensity  []float64
}

// An ObjectMeter measures the objects in a box of an image, from tiles that have beliefs. It is safe for concurrent use.
type ObjectMeter struct {
	example *dataset.Example
	box     raster.Box
	classes []string
	rule    objects.Rule
	finder  *objects.Finder

	mu    sync.Mutex
	tiles []confidences
}

// confidences are the probabilities of a tile's labels, which wait until the objects are known: a byte each, compressed.
type confidences struct {
	box    raster.Box
	packed []byte
}

// NewObjectMeter returns a meter that has no tile yet.
func NewObjectMeter(m *model.Model, e *dataset.Example, box raster.Box, options ObjectOptions) (*ObjectMeter, error) {
	rule, err := options.Rule(m)
	finder := objects.NewFinder(reader.Whole(e).Frame.WithBox(box))
	return &ObjectMeter{example: e, box: box, classes: dataset.ClassNames(m.Classes), rule: rule, finder: finder}, err
}

// Add takes a tile, and its [infer.Tile.Labels].
func (m *ObjectMeter) Add(tile infer.Tile, labels raster.Mask) error {
	outlines := m.finder.Add(labels)
	levels, pixel := make([]uint8, len(labels.Labels)), 0
	err := tile.Probabilities(func(_ int, row []float32) error {
		for probabilities := range slices.Chunk(row, len(m.classes)) {
			if label := labels.Labels[pixel]; label != raster.Ignored && !m.rule.IsBackground(label) {
				levels[pixel] = uint8(probabilities[label]*math.MaxUint8 + 0.5)
			}
			pixel++
		}
		return nil
	})
	packed := pack.Compress(levels)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tiles = append(m.tiles, confidences{labels.Box(), packed})
	return cmp.Or(err, tile.Hold(outlines+len(packed)))
}

// Measure returns the objects once every tile has been added, and the set that says where their pixels are.
func (m *ObjectMeter) Measure(image *reader.Image) ([]Object, *objects.Set, error) {
	set := m.finder.Find(m.rule)
	found := make([]Object, len(set.Objects))
	units := unitsOf(m.example)
	for i, shape := range set.Shapes(units.spacing) {
		o := set.Objects[i]
		found[i] = Object{
			Number: i + 1, Class: m.classes[o.Label], Pixels: o.Pixels, Unit: units.size, Shape: shape, LengthUnit: units.length,
			Intensity: make([]float64, m.example.Bands),
		}
		if isMap(m.example) {
			found[i].MapX, found[i].MapY = m.example.Place.ToMap(shape.X+halfPixel, shape.Y+halfPixel)
		}
	}
	for stretch := range set.Within(m.box) {
		pixels, width := float64(stretch.To-stretch.From), m.box.Width()
		x, y := float64(m.box.Min.X+stretch.From%width)+(pixels-1)/2, float64(m.box.Min.Y+stretch.From/width%m.box.Height())
		found[stretch.Object].Size += pixels * units.pixelSize(x, y)
	}
	return found, set, cmp.Or(m.addConfidences(found, set), m.addIntensities(found, set, image))
}

func (m *ObjectMeter) addConfidences(found []Object, set *objects.Set) error {
	sums := make([]int64, len(found)) // whole numbers, which the order of the tiles cannot change
	for _, tile := range m.tiles {
		levels, err := pack.Expand(nil, tile.packed)
		if err != nil {
			return err
		}
		for stretch := range set.Within(tile.box) {
			for _, level := range levels[stretch.From:stretch.To] {
				sums[stretch.Object] += int64(level)
			}
		}
	}
	for i, sum := range sums {
		found[i].Confidence = float64(sum) / math.MaxUint8 / float64(found[i].Pixels)
	}
	return nil
}

// addIntensities reads a large image again, but only the blocks that hold objects.
func (m *ObjectMeter) addIntensities(found []Object, set *objects.Set, image *reader.Image) error {
	for _, block := range m.example.Blocks(imageio.BlockPixels) {
		block = block.Intersect(m.box)
		if block.Empty() {
			continue
		}
		var samples *imageio.Image
		for stretch := range set.Within(block) {
			if samples == nil {
				var err error
				samples, err = image.Stored(block)
				if err != nil {
					return err
				}
			}
			sums := found[stretch.Object].Intensity
			for pixel := stretch.From; pixel < stretch.To; pixel++ {
				for band := range sums {
					sums[band] += float64(samples.Sample(pixel, band))
				}
			}
		}
	}
	for _, o := range found {
		for band := range o.Intensity {
			o.Intensity[band] /= float64(o.Pixels)
		}
	}
	return nil
}
