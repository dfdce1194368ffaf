package predict

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk/raster"
)

// An image's objects are two files: its own rows of objects.csv, and a mask of their numbers. One sink writes both.
// The mask is written last, and its stamp has the rule, so it alone tells whether both are as they are asked for.
const (
	objectsInfix      = ".objects"
	objectTableSuffix = objectsInfix + ".csv"
)

var objectTable = extra{
	suffix:   objectTableSuffix,
	wanted:   func(x Extras, _ *dataset.Example) bool { return x.Objects },
	open:     openObjects,
	isOwn:    startsWith(strings.Join(firstObjectColumns, ",")),
	suffices: Options.hasObjects,
}

// numbersIn is the numbered mask, for the images that get it in one format.
func numbersIn(f format) extra {
	suffix := objectsInfix + f.labelSuffix
	return extra{
		suffix: suffix,
		wanted: func(x Extras, e *dataset.Example) bool { return x.Objects && numbersSuffix(e) == suffix },
		isOwn: func(path string) bool {
			stamp, _, _ := imageio.ReadStamp(path)
			return strings.HasPrefix(stamp, objectsInfix)
		},
	}
}

// numbersSuffix is never a PNG's, which could hold no more than 65,535 objects.
func numbersSuffix(e *dataset.Example) string {
	if f := formatOf(e); f != pngFormat {
		return objectsInfix + f.labelSuffix
	}
	return objectsInfix + tiffFormat.labelSuffix
}

func (o Options) objectsStamp() string {
	rule, _ := o.Rule(o.Model)    // [Options.Share] has checked it
	text, _ := json.Marshal(rule) // numbers always can be
	return objectsInfix + " " + string(text)
}

// hasObjects reports whether an image's objects were found by the rule that is asked for.
func (o Options) hasObjects(e *dataset.Example) bool {
	stamp, whole, _ := imageio.ReadStamp(o.path(e, numbersSuffix(e)))
	return whole && stamp == o.objectsStamp()
}

// checkObjects finds, before anything is written, a wrong option or a user's own objects.csv.
func (o Options) checkObjects() error {
	if !o.Objects {
		return nil
	}
	_, wrong := o.Rule(o.Model)
	_, foreign := readObjects(filepath.Join(o.Out, objectsFile), ignoreRow)
	return cmp.Or(wrong, foreign)
}

// changingObjects names the pending images whose objects will be written again, or removed with their stale labels.
func (o Options) changingObjects(pending []*dataset.Example, stale []string) (images []string) {
	if !o.Objects {
		return stale
	}
	for _, e := range pending {
		images = append(images, e.Name)
	}
	return images
}

// An ObjectSummary tells what objects a batch has.
type ObjectSummary struct {
	Counts  map[string]int // for each image that was labelled or skipped
	LeftOut []string       // a phrase for each kind of region that does not count
}

func (o Options) leftOut() (phrases []string) {
	rule, _ := o.Rule(o.Model) // [Options.Share] has checked it
	for label, class := range dataset.ClassNames(o.Model.Classes) {
		switch {
		case rule.IsBackground(uint8(label)):
			phrases = append(phrases, class+" (the background)")
		case o.MinSize == nil && label < len(rule.MinPixels) && rule.MinPixels[label] > 1:
			phrases = append(phrases, fmt.Sprintf("%s under %d pixels", class, rule.MinPixels[label]))
		}
	}
	if o.MinSize != nil && *o.MinSize > 1 {
		phrases = append(phrases, fmt.Sprintf("anything under %d pixels", *o.MinSize))
	}
	return phrases
}

// Text is a paragraph for a terminal, or empty if no objects were asked for.
func (s ObjectSummary) Text() string {
	if len(s.Counts) == 0 {
		return ""
	}
	found, images := 0, 0
	for _, count := range s.Counts {
		found, images = found+count, images+min(count, 1)
	}
	text := fmt.Sprintf("Found %s in %d of %s; see %s.", phrase.Count(found, "object"), images, phrase.Count(len(s.Counts), "image"), objectsFile)
	if len(s.LeftOut) > 0 {
		text += " Left out: " + strings.Join(s.LeftOut, ", ") + "."
	}
	return table.Wrap(text, "")
}

type objectSink struct {
	options Options
	meter   *ObjectMeter
}

func openObjects(o Options, e *dataset.Example, _ string) (sink, error) {
	meter, err := NewObjectMeter(o.Model, e, e.Box(), o.ObjectOptions)
	return objectSink{o, meter}, err
}

func (s objectSink) add(tile infer.Tile, labels raster.Mask) error { return s.meter.Add(tile, labels) }

func (s objectSink) commit(done infer.Labelled) error {
	o, e := s.options, done.Example
	found, set, err := s.meter.Measure(done.Image)
	if err != nil {
		return err
	}
	turn := turnOfPlaces(e)
	for i := range found {
		shape := &found[i].Shape
		shape.X, shape.Y, shape.Z = turn.Place(shape.X, shape.Y, shape.Z)
		shape.Box = turn.Box(shape.Box)
	}
	mask := o.path(e, numbersSuffix(e))
	if err := remove(mask); err != nil {
		return err
	}
	if err := atomicfile.Write(o.path(e, objectTableSuffix), func(file io.Writer) error { return writeObjects(file, e, found) }); err != nil {
		return err
	}
	numbers := imageio.Numbers{Of: e.Header(), Highest: len(found), Read: set.Numbers, Stamp: o.objectsStamp()}
	return numbers.Write(mask)
}

func (objectSink) discard() {}
