package predict

import (
	"bytes"
	"cmp"
	"strings"
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/sdk/raster"
)

// A Writer makes images' outputs from their tiles, as those come, for run and predict alike.
// No file appears before its image is committed. It is safe for concurrent use, and must be closed.
type Writer struct {
	options Options

	mu     sync.Mutex
	drafts map[*dataset.Example]*draft
}

// NewWriter returns a writer of the outputs that the options ask for.
func NewWriter(o Options) *Writer { return &Writer{options: o, drafts: map[*dataset.Example]*draft{}} }

// A draft is the outputs of an image that is being labelled.
type draft struct {
	labels imageio.Sink
	extras []sink

	mu    sync.Mutex
	stamp stamp
}

// Add takes a tile, and its [infer.Tile.Labels].
func (w *Writer) Add(tile infer.Tile, labels raster.Mask) error {
	d, err := w.draftOf(tile.Example)
	if err != nil {
		return err
	}
	d.count(labels, tile.Example.Place)
	for _, s := range d.extras {
		if err := s.add(tile, labels); err != nil {
			return err
		}
	}
	return d.labels.Write(labels)
}

func (w *Writer) draftOf(e *dataset.Example) (*draft, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if d := w.drafts[e]; d != nil {
		return d, nil
	}
	d := &draft{}
	if err := d.open(w.options, e); err != nil {
		d.discard()
		return nil, err
	}
	w.drafts[e] = d
	return d, nil
}

func (d *draft) open(o Options, e *dataset.Example) (err error) {
	classes, format := o.Model.Classes, formatOf(e)
	d.stamp.pixels = make([]int64, len(classes))
	legend := imageio.Legend{Colours: dataset.Colours(classes)}
	if e.IsVolume() {
		legend = VolumeLegend(classes)
	}
	legend.Stamp = func() string { return d.stamp.String() }
	if hasAreas(e) {
		d.stamp.ground = make([]int64, len(classes))
	}
	if path := o.path(e, format.labelSuffix); isMap(e) && format == tiffFormat {
		d.labels, err = imageio.NewMapSink(path, e.Header(), mapLegend(classes, legend.Stamp))
	} else {
		d.labels, err = format.newSink(path, e, legend)
	}
	if err != nil {
		return err
	}
	for _, kind := range o.of(e) {
		if kind.open == nil {
			continue
		}
		s, err := kind.open(o, e, o.path(e, kind.suffix))
		if err != nil {
			return err
		}
		d.extras = append(d.extras, s)
	}
	return nil
}

// count adds to the areas. A vector count for each class is faster than one loop over the pixels.
func (d *draft) count(labels raster.Mask, place *geo.Place) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stamp.ground != nil {
		addGround(d.stamp.ground, labels, place)
	}
	uncounted := len(labels.Labels)
	for class := 0; class < len(d.stamp.pixels) && uncounted > 0; class++ {
		pixels := bytes.Count(labels.Labels, []byte{uint8(class)})
		d.stamp.pixels[class] += int64(pixels)
		uncounted -= pixels
	}
}

// Commit puts an image's outputs in their places, the label image first.
func (w *Writer) Commit(done infer.Labelled) (Area, error) {
	e, o := done.Example, w.options
	d := w.take(e)
	defer d.discard()
	input, err := done.InputDigest()
	if err != nil {
		return Area{}, err
	}
	d.stamp.origin, d.stamp.unlike = originOf(o.Model, e, input), strings.Join(done.Image.Unlike(), "; ")
	if err := d.labels.Commit(); err != nil {
		return Area{}, err
	}
	for _, s := range d.extras {
		err = cmp.Or(err, s.commit(done))
	}
	return d.stamp.area(e), err
}

func (w *Writer) take(e *dataset.Example) *draft {
	w.mu.Lock()
	defer w.mu.Unlock()
	d := w.drafts[e]
	delete(w.drafts, e)
	return d
}

// Discard drops what there is of an image that has failed. On a full disk, the next may fit in its place.
func (w *Writer) Discard(e *dataset.Example) {
	if d := w.take(e); d != nil {
		d.discard()
	}
}

// Close drops every image that has not been committed.
func (w *Writer) Close() {
	for _, d := range w.drafts {
		d.discard()
	}
}

func (d *draft) discard() {
	if d.labels != nil {
		d.labels.Discard()
	}
	for _, s := range d.extras {
		s.discard()
	}
}
