package dataset

import (
	"image"
	"slices"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/sdk/raster"
)

// A drawing is the features that lie on one image.
type drawing struct {
	layers []*layerFile
	rows   outline.Rows
	labels []uint8 // by the rows' IDs
}

// draw puts the layers on the images. An image that none of them meets has no labels.
func (s *layerFiles) draw(f *file, items []*item) error {
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return matchesAny(f.leaveOut, it.match.Written) || len(s.layersOf(it)) == 0 })
	headers := make([]imageio.Header, len(items))
	err := phrase.FirstFew(every.InParallel(len(items), func(i int) error {
		file, err := imageio.OpenAs(items[i].path, items[i].reading)
		if err == nil {
			headers[i] = file.Headers()[0]
		}
		return err
	}))
	if err != nil {
		return err
	}
	projected := make([][]*annotation.Projected, len(items))
	var last *drawing
	for i, it := range items {
		if stamp, _, _ := imageio.ReadStamp(it.path); stamp != "" { // potts made it
			continue
		}
		d := &drawing{layers: s.layersOf(it)}
		for _, l := range d.layers {
			p, err := l.projectedFor(it.path, headers[i].Place)
			if err != nil {
				return err
			}
			projected[i] = append(projected[i], p)
		}
		if s.pairs == nil && last != nil {
			d.labels = last.labels
		} else if err := d.lookUp(s.names); err != nil {
			return err
		}
		s.drawn[it], last = d, d
	}
	every.InParallel(len(items), func(i int) error {
		if d := s.drawn[items[i]]; d != nil {
			d.rows = annotation.Draw(projected[i], headers[i].Place, image.Pt(headers[i].Width, headers[i].Height))
		}
		return nil
	})
	return nil
}

func (s *layerFiles) layersOf(it *item) []*layerFile {
	if s.pairs == nil {
		return s.layers
	}
	own := writtenOf(s.pairs.partners(it))
	return slices.DeleteFunc(slices.Clone(s.layers), func(l *layerFile) bool { return !slices.Contains(own, l.written) })
}

func (d *drawing) lookUp(names *labelNames) error {
	for _, l := range d.layers {
		for _, name := range l.labels {
			label, err := names.lookUp(name, l.path)
			if err != nil {
				return err
			}
			d.labels = append(d.labels, label)
		}
	}
	return nil
}

func (d *drawing) paint(box raster.Box, background uint8) []uint8 {
	labels := slices.Repeat([]uint8{background}, box.Pixels())
	for y, row := range d.rows.Crop(box.Plane()) {
		for _, run := range row {
			outline.Fill(labels[y*box.Width():], run, d.labels[run.ID])
		}
	}
	return labels
}
