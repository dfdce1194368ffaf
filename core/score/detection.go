package score

import (
	"image"
	"math"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/raster"
)

// A Detection gathers a two-class classifier's log-odds, to show what each
// threshold would detect. The zero value is ready, and safe for concurrent use.
//
// It keeps a histogram over the leading bits of a float32, so its memory is
// fixed and thresholds are exact to one part in 2,000.
type Detection struct {
	mu   sync.Mutex
	bins [][2]int64 // the negative and the positive cells, by ascending log-odds
}

const droppedBits = 12

// A Point is what one threshold gives.
type Point struct {
	FalsePositives float64 `json:"false_positives_per_image"`
	DetectionRate  float64 `json:"detection_rate"`
}

// Add counts an image, or a tile of one, in cells of the given side. logOdds has one channel,
// which is NaN where there is no data. Each pixel takes the value of the field's cell that it lies in.
func (d *Detection) Add(truth raster.Mask, logOdds raster.Field, cell int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bins == nil {
		d.bins = make([][2]int64, 1<<(32-droppedBits))
	}
	if cell <= 1 {
		d.addPixels(truth, logOdds)
		return
	}
	var scratch []float32
	for box := range cells(truth.Frame, cell) {
		label := commonest(truth, box)
		if label == raster.Ignored {
			continue
		}
		scratch = slices.DeleteFunc(valuesIn(logOdds, box, scratch[:0]), isNaN)
		if len(scratch) > 0 {
			slices.Sort(scratch)
			// A cell is positive when more than half its pixels are.
			d.bins[binOf(scratch[(len(scratch)-1)/2])][label]++
		}
	}
}

func isNaN(value float32) bool { return math.IsNaN(float64(value)) }

func (d *Detection) addPixels(truth raster.Mask, logOdds raster.Field) {
	for y := range truth.Height {
		labels := truth.Labels[y*truth.Width:][:truth.Width]
		for column, value := range logOdds.Row(y / logOdds.Cell) {
			if isNaN(value) {
				continue
			}
			bin, left := &d.bins[binOf(value)], column*logOdds.Cell
			for _, label := range labels[left:min(left+logOdds.Cell, truth.Width)] {
				if label != raster.Ignored {
					bin[label]++
				}
			}
		}
	}
}

// valuesIn appends the value of each pixel in a box, or just one if they share a cell.
func valuesIn(f raster.Field, box image.Rectangle, values []float32) []float32 {
	first := box.Min.Div(f.Cell)
	if first == box.Max.Sub(image.Pt(1, 1)).Div(f.Cell) {
		return append(values, f.Row(first.Y)[first.X])
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := f.Row(y / f.Cell)
		for x := box.Min.X; x < box.Max.X; x++ {
			values = append(values, row[x/f.Cell])
		}
	}
	return values
}

const signBit = 1 << 31

func binOf(value float32) uint32 {
	if value < 0 {
		return ^math.Float32bits(value) >> droppedBits
	}
	return (math.Float32bits(value) | signBit) >> droppedBits
}

// largestIn returns the largest finite value that falls in a bin.
func largestIn(bin int) float32 {
	key := uint32(bin+1)<<droppedBits - 1
	if key < signBit {
		return max(math.Float32frombits(^key), -math.MaxFloat32)
	}
	return math.Float32frombits(min(key&^signBit, math.Float32bits(math.MaxFloat32)))
}

// Threshold returns the lowest threshold that gives no more than this many
// false positives in all. Label 1 goes where the log-odds exceed it.
func (d *Detection) Threshold(falsePositives float64) float32 {
	d.mu.Lock()
	defer d.mu.Unlock()
	allowed := int64(falsePositives + 1e-6) // a product such as 0.29 × 100 may fall just short
	for bin, counts := range slices.Backward(d.bins) {
		allowed -= counts[0]
		if allowed < 0 {
			return largestIn(bin)
		}
	}
	return -math.MaxFloat32
}

// Curve returns detection against false positives, over some images, as the threshold falls, in at
// most some 500 points. It is empty unless both classes were seen.
func (d *Detection) Curve(images int) []Point {
	d.mu.Lock()
	defer d.mu.Unlock()
	var total, passed [2]int64
	for _, counts := range d.bins {
		total[0], total[1] = total[0]+counts[0], total[1]+counts[1]
	}
	if total[0] == 0 || total[1] == 0 {
		return nil
	}
	const step = 0.4 // percent, along either axis
	curve, reached := []Point{{}}, 0.0
	for _, counts := range slices.Backward(d.bins) {
		if counts == [2]int64{} {
			continue
		}
		passed[0], passed[1] = passed[0]+counts[0], passed[1]+counts[1]
		rate := percent(passed[1], total[1])
		if distance := rate + percent(passed[0], total[0]); distance >= reached+step || passed == total {
			curve, reached = append(curve, Point{float64(passed[0]) / float64(images), rate}), distance
		}
	}
	return curve
}
