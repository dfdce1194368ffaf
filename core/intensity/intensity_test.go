package intensity_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/sdk/raster"
)

func TestRareBrightClassesStayApartAndLeaveTheRestItsContrast(t *testing.T) {
	spots := func(i int) *dataset.Example {
		return cells(i, 0).set(0, 1, 9000, 1).set(1, 2, 20000, 2).set(2, 3, 60000, 0).words()
	}
	got, unlike := scaled(t, measure(t, spots), spots(9))
	background := got[3:]
	if steps := []float32{slices.Max(background) + 0.15, got[0], got[0] + 0.15, got[1]}; !slices.IsSorted(steps) || got[2] <= got[1] || unlike != "" {
		t.Errorf("the background ends at %g and the spots are %v; %s", slices.Max(background), got[:3], unlike)
	}
	if contrast := slices.Max(background) - slices.Min(background); contrast < 0.1 {
		t.Errorf("the background spans only %g", contrast)
	}
}

func TestAHotPixelCostsLittleContrast(t *testing.T) {
	hot := func(i int) *dataset.Example { return cells(i, 20).set(0, 1, 65535, 0).words() }
	if got, _ := scaled(t, measure(t, hot), hot(9)); mean(got[side:2*side])-mean(got[len(got)-side:]) < 0.6 || got[0] <= slices.Max(got[1:]) {
		t.Errorf("objects are at %g, the background at %g and the hot pixel at %g", got[side], got[len(got)-1], got[0])
	}
}

func TestLevelsKeepTheOrderOfLabelledSamples(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := cells(1, 9)
		far := rapid.SliceOfNDistinct(rapid.IntRange(-6, 12), 1, 5, rapid.ID).Draw(r, "powers")
		for i, power := range far {
			s.values[i] = float32(math.Copysign(4000*math.Exp2(math.Abs(float64(power))), float64(power)))
		}
		got, _, err := tryScaled(must(intensity.Measure([]*dataset.Example{s.floats()}, 2)), s.floats(), 1)
		for i := range far {
			for j := range len(got) {
				if err != nil || s.values[i] < s.values[j] != (got[i] < got[j]) || got[j] < 0 || got[j] > 1 {
					r.Fatalf("%g and %g become %g and %g; %v", s.values[i], s.values[j], got[i], got[j], err)
				}
			}
		}
	})
}

func TestPixelsWithoutDataOrLabelsSetNoRange(t *testing.T) {
	const from = side * side * 2 / 3
	for name, example := range map[string]func(int) *dataset.Example{
		"NaN":               func(i int) *dataset.Example { return cells(i, 9).set(from, side*side, float32(math.NaN()), 0).floats() },
		"the lowest float":  func(i int) *dataset.Example { return cells(i, 9).set(from, side*side, -math.MaxFloat32, 0).floats() },
		"an untagged 65535": func(i int) *dataset.Example { return cells(i, 9).set(from, side*side, 65535, raster.Ignored).words() },
		"a tagged 65535": func(i int) *dataset.Example {
			s := cells(i, 9).set(from, side*side, 65535, 0)
			valid := slices.Repeat([]bool{true}, side*side)
			clear(valid[from:])
			return s.example(imageio.Image{Uint16: converted[uint16](s.values), Valid: valid})
		},
	} {
		got, unlike := scaled(t, measure(t, example), example(9))
		if contrast := mean(got[:side]) - mean(got[from-side:from]); contrast < 0.5 || unlike != "" {
			t.Errorf("beside %s, the classes are %g apart; %s", name, contrast, unlike)
		}
	}
}

func TestAStrokeInsideTheRangeChangesNothing(t *testing.T) {
	strokes := func(rows ...int) intensity.Levels {
		return measure(t, func(i int) *dataset.Example {
			s := cells(i, 20)
			for pixel := range s.labels {
				if !slices.Contains(rows, pixel/side) {
					s.labels[pixel] = raster.Ignored
				}
			}
			return s.words()
		})
	}
	if before, after := strokes(3, 40), strokes(3, 40, 50); !reflect.DeepEqual(before, after) {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestImagesThatDifferInGainGetAScaleEach(t *testing.T) {
	for name, example := range map[string]func(int) *dataset.Example{
		"a thousandfold": func(i int) *dataset.Example { return cells(i, 5+i).times(float32(math.Pow(10, float64(i%4)))).floats() },
		"threefold":      func(i int) *dataset.Example { return cells(i, 5+i).times(float32(1 + i%3)).words() },
		"mostly objects": func(i int) *dataset.Example { return cells(i, 5+6*i).times(float32(1 + i%3)).words() },
		"in one image":   func(i int) *dataset.Example { return cells(i, 9).times(float32(1 + 99*(i/7))).floats() },
	} {
		levels := measure(t, example)
		usual, _ := scaled(t, levels, cells(20, 9).words())
		for _, other := range []*dataset.Example{cells(20, 9).times(7).floats(), cells(20, 9).times(0.1).bytes()} {
			if got, unlike := scaled(t, levels, other); farthest(got, usual) > 0.03 || got[0]-got[len(got)-1] < 0.5 || unlike != "" {
				t.Errorf("with gains that differ %s, another gain moves levels by %g under %q; %s", name, farthest(got, usual), levels.Gain, unlike)
			}
		}
	}
}

func TestBrightnessThatTellsClassesKeepsOneScale(t *testing.T) {
	for name, example := range map[string]func(int) *dataset.Example{
		"one class an image":         func(i int) *dataset.Example { return cells(i, i%2*side).words() },
		"one class, in uneven light": func(i int) *dataset.Example { return cells(i, i%2*side).times(1 + 0.5*float32(i/2)).words() },
		"from empty to full":         func(i int) *dataset.Example { return cells(i, i*side/7).words() },
		"slightly uneven light":      func(i int) *dataset.Example { return cells(i, 9).times(1 + 0.02*float32(i)).words() },
	} {
		levels := measure(t, example)
		dark, unlikeDark := scaled(t, levels, cells(20, 0).words())
		bright, unlikeBright := scaled(t, levels, cells(20, side).words())
		if levels.Gain != "" || mean(bright)-mean(dark) < 0.15 || unlikeDark+unlikeBright != "" {
			t.Errorf("%s: the classes are at %g and %g under %q; %s%s", name, mean(dark), mean(bright), levels.Gain, unlikeDark, unlikeBright)
		}
	}
}

func TestAnotherScaleIsDerivedAndNamed(t *testing.T) {
	levels := measure(t, func(i int) *dataset.Example { return cells(i, 5+i).words() })
	usual, _ := scaled(t, levels, cells(20, 9).words())
	for want, e := range map[string]*dataset.Example{
		"3.0 times brighter": cells(20, 9).times(3).words(),
		"2.0 times darker":   cells(20, 9).times(0.5).words(),
		"10 times darker":    cells(20, 9).times(0.099).bytes(),
		"times darker":       cells(20, 9).times(1.0 / 4096).floats(),
	} {
		if got, unlike := scaled(t, levels, e); farthest(got, usual) > 0.03 || !strings.Contains(unlike, want) || !strings.Contains(unlike, "scaled to match") {
			t.Errorf("%s: levels move by %g; %q", want, farthest(got, usual), unlike)
		}
	}
}

func TestImagesUnlikeTheTrainingDataAreNamed(t *testing.T) {
	levels := measure(t, func(i int) *dataset.Example { return cells(i, 5+i).words() })
	for want, e := range map[string]*dataset.Example{
		"times brighter":       cells(20, 0).times(9).words(), // without objects, nothing confirms a gain
		"25% of its pixels":    cells(20, 9).set(0, side*side/4, 4095, 0).words(),
		"hardly any of its pi": cells(20, 0).times(float32(math.NaN())).floats(),
	} {
		if _, unlike := scaled(t, levels, e); !strings.Contains(unlike, want) || strings.Contains(unlike, "scaled") {
			t.Errorf("got %q, want %q", unlike, want)
		}
	}
	colour := func(tint uint8) *dataset.Example {
		m := &imageio.Image{Width: side, Height: side, Bands: 3}
		for _, v := range must(cells(1, 9).times(0.1).bytes().Image()).Uint8 {
			m.Uint8 = append(m.Uint8, v, v+tint, v)
		}
		return dataset.NewExample("colour", m, make([]uint8, side*side))
	}
	levels = measure(t, func(int) *dataset.Example { return colour(9) })
	for e, named := range map[*dataset.Example]bool{colour(8): false, colour(0): true, cells(1, 9).times(0.1).bytes(): true} {
		if _, unlike, err := tryScaled(levels, e, 3); err != nil || strings.Contains(unlike, "grey") != named {
			t.Errorf("%d bands give %q, %v", e.Bands, unlike, err)
		}
	}
}

func TestReleasedLevelsScaleAsTheyDid(t *testing.T) {
	var levels intensity.Levels
	if err := json.Unmarshal([]byte(`{"float":[{"low":100,"high":300}],"no_uint8":true}`), &levels); err != nil {
		t.Fatal(err)
	}
	m := &imageio.Image{Width: 5, Height: 1, Bands: 1, Float: []float32{50, 150, 300, 900, float32(math.NaN())}}
	if got, unlike := scaled(t, levels, dataset.NewExample("a", m, nil)); !slices.Equal(got, []float32{0, 0.25, 1, 1, 0}) || unlike != "" {
		t.Errorf("got %v; %s", got, unlike)
	}
}

func TestDepthsMixWhereBothUseTheirWholeRange(t *testing.T) {
	shallow, deep := cells(1, 9).set(0, 1, 0, 0).times(0.1), cells(1, 9).set(0, 1, 0, 0).times(25.7)
	for _, pair := range [][2]*dataset.Example{{shallow.bytes(), deep.words()}, {deep.words(), shallow.bytes()}} {
		got, unlike := scaled(t, must(intensity.Measure(pair[:1], 2)), pair[1])
		if usual, _ := scaled(t, must(intensity.Measure(pair[:1], 2)), pair[0]); farthest(got, usual) > 0.03 {
			t.Errorf("levels move by %g; %s", farthest(got, usual), unlike)
		}
	}
	narrow := measure(t, func(i int) *dataset.Example { return cells(i, i*side/7).words() })
	if _, _, err := tryScaled(narrow, shallow.bytes(), 1); err == nil || !strings.Contains(err.Error(), "original depth") {
		t.Errorf("8 bits after narrow 16 give %v", err)
	}
}

func TestBandsMustFitTheModel(t *testing.T) {
	pixel := func(samples ...uint8) *dataset.Example {
		return dataset.NewExample("a", &imageio.Image{Width: 1, Height: 1, Bands: len(samples), Uint8: samples}, nil)
	}
	if got, _, err := tryScaled(intensity.Levels{}, pixel(51), 3); err != nil || !slices.Equal(got, []float32{0.2, 0.2, 0.2}) {
		t.Errorf("grey for a colour model: %v, %v", got, err)
	}
	if got, _, err := tryScaled(intensity.Levels{}, pixel(51, 51, 51), 1); err != nil || got[0] != 0.2 {
		t.Errorf("grey saved as colour: %v, %v", got, err)
	}
	for bands, e := range map[int]*dataset.Example{1: pixel(1, 2, 3), 3: pixel(1, 2, 3, 4), 5: pixel(1)} {
		if _, _, err := tryScaled(intensity.Levels{}, e, bands); err == nil || !strings.Contains(err.Error(), "the model takes") {
			t.Errorf("%d bands for a model of %d: %v", e.Bands, bands, err)
		}
	}
}

func TestAWindowHasItsImagesScale(t *testing.T) {
	levels := measure(t, func(i int) *dataset.Example { return cells(i, 9).times(float32(1 + i)).words() })
	e := cells(20, 9).words()
	whole, _ := scaled(t, levels, e)
	if got, _ := scaled(t, levels, e.Window(raster.Rect(0, 0, side, 2))); !slices.Equal(got, whole[:2*side]) {
		t.Errorf("a window of objects starts at %g, and its image at %g", got[0], whole[0])
	}
}

func ExampleLevels_For() {
	levels := must(intensity.Measure([]*dataset.Example{cells(1, 9).words(), cells(2, 12).words()}, 2))
	scale := must(levels.For(cells(3, 10).times(4).words(), nil))
	fmt.Println(scale.Unlike[0])
	// Output: about 4.0 times brighter than the training images, so it was scaled to match them
}

// manyWith is more images than are surveyed, of which only the last is made by rare.
func manyWith(usual, rare *dataset.Example) (training []*dataset.Example) {
	for range 1500 {
		training = append(training, usual.WithLabels("usual", must(usual.Mask()).Labels))
	}
	return append(training, rare)
}

func TestBrightClassesInOneImageOfManyKeepTheirContrast(t *testing.T) {
	rare := cells(2, 9).set(0, 4, 30000, 2).set(4, 8, 60000, 3).words()
	values, _ := scaled(t, must(intensity.Measure(manyWith(cells(1, 9).words(), rare), 4)), rare)
	if gap := values[4] - values[0]; gap < 0.2 {
		t.Errorf("spots of 30,000 and 60,000 are %g apart", gap)
	}
}

func TestAClassThatFillsOneImageOfManyIsNoChangeOfGain(t *testing.T) {
	bright := cells(2, 9).times(0.1)
	bright.labels = slices.Repeat([]uint8{2}, side*side)
	levels := must(intensity.Measure(manyWith(cells(1, 9).times(0.05).bytes(), bright.bytes()), 3))
	if values, unlike := scaled(t, levels, bright.bytes()); unlike != "" || math.Abs(float64(values[0])-200.0/255) > 0.05 {
		t.Errorf("a training image is called %q, and its 200 becomes %g", unlike, values[0])
	}
}

func TestBrightClassesInOneBlockOfALargeImageKeepTheirContrast(t *testing.T) {
	const width, height = 5120, 4096
	m, labels := &imageio.Image{Width: width, Height: height, Bands: 1, Uint16: make([]uint16, width*height)}, make([]uint8, width*height)
	for i := range m.Uint16 {
		m.Uint16[i] = uint16(100 + i%97)
	}
	e := dataset.NewExample("slide", m, labels)
	e.ByBoxes = true
	at := e.Blocks(1 << 20)[17].Min // the last that a survey comes to
	first := at.Y*width + at.X
	m.Uint16[first], labels[first], m.Uint16[first+1], labels[first+1] = 30000, 1, 60000, 2
	box := raster.Rect(at.X, at.Y, at.X+2, at.Y+1)
	spots := field(box, 1)
	must(must(must(intensity.Measure([]*dataset.Example{e}, 3)).For(e, nil)).Fill(spots, m, box))
	if gap := spots.Data[1] - spots.Data[0]; gap < 0.2 {
		t.Errorf("spots of 30,000 and 60,000 are %g apart", gap)
	}
}
