package dataset

import (
	"encoding/binary"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/internal/phrase"
)

// newLayerNames leaves the ground outside the polygons unlabelled, unless the file gives it a class.
// One label alone can only be told from that ground, which is then the background.
func (d *Dataset) newLayerNames(f *file, inUse []string) (*labelNames, error) {
	own := *f
	if own.classes == nil {
		own.classes = impliedClasses(f, inUse)
		if len(own.classes) > 2 && own.classes[0].name.text == "background" && !slices.Contains(inUse, "background") {
			own.classes = own.classes[1:]
		}
	}
	says := func(e entry) bool { return e.text == annotation.Background }
	stated := slices.ContainsFunc(own.ignore, says) || slices.ContainsFunc(own.classes, func(c classEntry) bool { return slices.ContainsFunc(c.values, says) })
	named := slices.ContainsFunc(own.classes, func(c classEntry) bool { return strings.EqualFold(c.name.text, "background") })
	drawn := slices.ContainsFunc(inUse, func(label string) bool { return strings.EqualFold(label, "background") })
	if !stated && (!named || drawn) {
		own.ignore = append(slices.Clip(own.ignore), entry{text: annotation.Background})
	}
	names, err := d.newLabelNames(&own, inUse)
	if err == nil {
		numberClasses(names.classes, own.classes, names.background())
		chooseMapColours(names.classes, names.background())
	}
	return names, err
}

// numberClasses gives each class its value in a map: its attribute if all are whole numbers, and
// otherwise its place in the list, from 1. The background has 0, unless a class does.
func numberClasses(classes []Class, entries []classEntry, background uint8) {
	var own, counted []int
	for label, e := range entries {
		text := append(slices.Clone(e.values), e.name)[0].text
		number, err := strconv.ParseUint(text, 10, 16)
		switch {
		case err == nil:
			own = append(own, int(number))
		case label == int(background):
			own = append(own, 0)
		}
		switch {
		case label == int(background):
			counted = append(counted, 0)
		case label > int(background):
			counted = append(counted, label)
		default:
			counted = append(counted, label+1)
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(own)))) < len(classes) {
		own = counted
	}
	for label := range classes {
		classes[label].Value = strconv.Itoa(own[label])
	}
}

// landColours are what readers of maps expect of the classes that have these words in their names.
var landColours = []struct {
	words  []string
	colour color.RGBA
}{
	{[]string{"water", "river", "lake", "sea", "ocean"}, color.RGBA{30, 110, 230, 255}},
	{[]string{"forest", "tree", "trees", "woodland"}, color.RGBA{15, 125, 45, 255}},
	{[]string{"grass", "grassland", "herbaceous", "pasture", "meadow"}, color.RGBA{170, 220, 80, 255}},
	{[]string{"crop", "crops", "cropland", "agriculture", "farmland"}, color.RGBA{245, 210, 50, 255}},
	{[]string{"urban", "built", "building", "buildings", "settlement"}, color.RGBA{225, 40, 40, 255}},
	{[]string{"bare", "barren", "soil", "sand"}, color.RGBA{205, 150, 90, 255}},
}

// chooseMapColours gives each of the landColours to the first class that is so named. The rest get colours that are far from those.
func chooseMapColours(classes []Class, background uint8) {
	var taken []color.RGBA
	for _, land := range landColours {
		label := slices.IndexFunc(classes, func(c Class) bool {
			words := strings.FieldsFunc(strings.ToLower(c.Name), func(r rune) bool { return !unicode.IsLetter(r) })
			return c.Colour.A == 0 && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(land.words, word) }) && !slices.Contains(words, "non")
		})
		if label >= 0 {
			classes[label].Colour, taken = land.colour, append(taken, land.colour)
		}
	}
	const apart = 64
	next := 1
	for label := range classes {
		if label == int(background) {
			classes[label].Colour = DistinctColour(0)
		}
		for ; classes[label].Colour.A == 0; next++ {
			if colour := DistinctColour(next); !slices.ContainsFunc(taken, func(c color.RGBA) bool { return maskvalue.Distance(c, colour) < apart }) {
				classes[label].Colour = colour
			}
		}
	}
}

// digest is of the pixels that were drawn and of the polygons that they belong to, so it follows every file and key that decides those.
func (d *drawing) digest(background uint8) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		hash := xxh3.New()
		for y, row := range d.rows {
			for _, run := range row {
				_, _ = hash.Write(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(
					[]byte{d.labels[run.ID]}, uint64(y)<<32|uint64(run.ID)), uint64(run.Left)<<32|uint64(run.Right))) // a hash takes anything
			}
		}
		return digestOf(hash.Sum128(), background), nil
	})
}

// Polygons says which pixels each polygon of a map's labels has. A polygon has one ID on all
// the images of its data set. It is nil if the labels are of another kind.
func (e *Example) Polygons() outline.Rows {
	if e.polygons == nil {
		return nil
	}
	return e.polygons()
}

// noteSharedPolygons warns if the dataset file's own splits have put one polygon on both sides.
func (d *Dataset) noteSharedPolygons() {
	trained, shared := map[int32]bool{}, map[int32]bool{}
	for _, e := range d.Train {
		for _, run := range slices.Concat(e.Polygons()...) {
			trained[run.ID] = true
		}
	}
	for _, e := range slices.Concat(d.Validation, d.Test) {
		for _, run := range slices.Concat(e.Polygons()...) {
			if trained[run.ID] {
				shared[run.ID] = true
			}
		}
	}
	if len(shared) > 0 {
		d.notef("warning: held-out images share %s with the training images, which flatters the scores; "+
			"without splits or group, whole polygons are held out", phrase.Count(len(shared), "polygon"))
	}
}
