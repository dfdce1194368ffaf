package discover

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/sdk/raster"
)

// mapKeys are the keys of a dataset file whose labels are layers.
type mapKeys struct {
	onMap, shared    bool // the labels are layers; they are not named after the images
	attribute, table string
	maskBand         int // a band that may be a cloud mask, from 1
}

func errNoScenes(root, layer string) error {
	return fmt.Errorf("%s is a layer on a map, but no image in %s is a GeoTIFF. If a world file or another format holds an image's place, "+
		"make one with:\n  gdalwarp IMAGE placed.tif", layer, root)
}

// draftMaps has a draft for each mapping that gives other labels than those before it.
func (f *folder) draftMaps(mappings []mapping, seed uint64) (drafts []*Draft, err error) {
	for _, m := range mappings {
		switch d, err := f.draftMap(m, seed); {
		case err != nil && drafts == nil:
			return nil, err
		case err != nil:
		case drafts != nil && d.agreesWith(drafts[0]):
			drafts[0].choose("%s would give the same labels", d.Summary())
		default:
			drafts = append(drafts, d)
		}
	}
	return drafts, nil
}

func (f *folder) draftMap(m mapping, seed uint64) (*Draft, error) {
	d := &Draft{folder: f, seed: seed, named: true, mapKeys: mapKeys{onMap: true, shared: m.paired == nil, table: m.layers[0].table}}
	names := every.Map(m.layers, func(l *layer) string { return l.name })
	joined := &annotation.Layer{Fields: m.layers[0].Fields}
	for _, l := range m.layers {
		joined.Features = append(joined.Features, l.Features...)
	}
	d.attribute = classField(joined)
	if m.paired != nil {
		d.reading = *m.paired
	} else {
		d.chooseImages(m.scenes)
		d.masks = []string{patternOf(names)}
	}
	switch {
	case d.attribute != "":
		d.chooseAttribute(joined)
	case m.paired != nil:
		d.labels = []string{"object"}
	default:
		d.masks, d.labels = names, every.Map(names, func(name string) string { return paths.Stem(path.Base(name)) })
		d.choose("no attribute looks like a class, so each file is one class")
	}
	open := d.open
	if m.paired != nil {
		open = d.chooseSplits
	}
	if err := open(); err != nil {
		return nil, err
	}
	d.findMaskBand()
	if d.shared {
		if err := d.chooseDates(); err != nil {
			return nil, err
		}
	}
	if err := d.measure(); err != nil {
		return nil, err
	}
	d.LeftOut = f.describeLeftOver(slices.DeleteFunc(slices.Clone(f.files), func(name string) bool { return d.Data.AccountsFor(f.path(name)) }), d.reading)
	return d, nil
}

// chooseAttribute keeps both a class's number and its name, where the layer has both.
func (d *Draft) chooseAttribute(l *annotation.Layer) {
	t, found := findTwin(l, d.attribute)
	switch {
	case !found:
		d.choose("the attribute %s holds the class", d.attribute)
		return
	case t.exceptions == 0:
		d.attribute = t.numbers
		d.choose("the attribute %s holds the class, and %s its name", t.numbers, t.names)
	default:
		d.attribute = t.names
		d.choose("the attribute %s holds the class; %s would give %s another, so check which is right", t.names, t.numbers, phrase.Count(t.exceptions, "feature"))
	}
	for _, name := range slices.SortedFunc(maps.Keys(t.numberOf), func(a, b string) int { return dataset.CompareLabels(t.numberOf[a], t.numberOf[b]) }) {
		class := Class{Name: name, Values: []string{name}}
		if d.attribute == t.numbers {
			class.Values[0] = t.numberOf[name]
		}
		d.Classes = append(d.Classes, class)
	}
}

// listMapped lists the classes that the data set took from the layers, given each label's share.
func (d *Draft) listMapped(shares []float64) {
	hasBackground := d.Classes == nil && d.Data.Classes[0].Name == "background" && len(d.Data.Classes) == 2 && shares[raster.Ignored] < shares[0]
	for label := len(d.Classes); label < len(d.Data.Classes); label++ {
		name := d.Data.Classes[label].Name
		d.Classes = append(d.Classes, Class{Name: name, Values: []string{name}})
	}
	for label := range d.Classes {
		d.Classes[label].Share = shares[label]
	}
	if hasBackground {
		d.Classes[0].Values = []string{annotation.Background}
		d.choose("the shapes are of one class, so all the ground outside them is the class background")
		return
	}
	d.Ignored = []Class{{"", []string{annotation.Background}, shares[raster.Ignored]}}
	d.choose("the ground outside the shapes is unlabelled; if they cover all there is of their classes, move %s from ignore to a class", annotation.Background)
}

// findMaskBand points out a band that has only a few values, where the others measure light.
func (d *Draft) findMaskBand() {
	const fewValues, looks, images = 12, 4096, 4
	values := make([]map[float32]bool, d.Data.Bands)
	for band := range values {
		values[band] = map[float32]bool{}
	}
	for _, e := range spaced(d.Data.All(), images) {
		blocks := e.Blocks(imageio.BlockPixels)
		pixels, err := e.ReadImage(blocks[len(blocks)/2])
		if err != nil {
			return // it fails again where it is used
		}
		for pixel := range pixels.Scattered(looks) {
			for band := range pixels.Bands {
				if v := pixels.Sample(pixel, band); !math.IsNaN(float64(v)) {
					values[band][v] = true
				}
			}
		}
	}
	band := slices.IndexFunc(values, func(own map[float32]bool) bool { return len(own) > 1 && len(own) <= fewValues })
	if band >= 0 && slices.ContainsFunc(values, func(own map[float32]bool) bool { return len(own) > fewValues }) {
		d.maskBand = band + 1
		d.choose("band %d has only the values %v; if it marks clouds, name it under validity", d.maskBand, slices.Sorted(maps.Keys(values[band])))
	}
}

func (k mapKeys) text() (text string) {
	if k.table != "" {
		text += "layer: " + quote(k.table) + "\n"
	}
	if k.attribute != "" {
		text += "attribute: " + quote(k.attribute) + "\n"
	}
	if k.maskBand > 0 {
		text += fmt.Sprintf("# validity: {band: %d, valid: [0, 1]}   # with the values that mean a clear view\n", k.maskBand)
	}
	return text
}
