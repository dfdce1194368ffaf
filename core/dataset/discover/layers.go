package discover

import (
	"cmp"
	"image"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
)

// Layers are paired with images by where they lie, and not by their names.

// A placedImage lies on a map.
type placedImage struct {
	name string
	imageio.Header
}

func (s placedImage) size() image.Point { return image.Pt(s.Width, s.Height) }

// A layer is one of a folder's layers, with the scenes that it may label.
type layer struct {
	*annotation.Layer
	name, table string
	scenes      []placedImage
	classField  string // empty if no attribute looks like a class
}

// A mapping is a reading of a folder whose labels are layers.
type mapping struct {
	layers []*layer
	scenes []placedImage
	paired *reading // if each image has a layer that is named after it
}

// mappings returns the ways in which a folder's layers label its images, if those are better than the readings by name.
func (f *folder) mappings(byName []reading) (found []mapping, errs []error) {
	names := slices.DeleteFunc(slices.Clone(f.files), func(name string) bool {
		return !annotation.IsLayerName(name) && !strings.HasSuffix(strings.ToLower(name), "json")
	})
	severalPairs := len(byName) > 0 && len(byName[0].labelFiles[0]) > 1
	if len(names) == 0 || len(byName) > 0 && (byName[0].listed || severalPairs && !byName[0].hasShapes()) {
		return nil, nil
	}
	layers, errs := f.readLayers(names, f.scenes())
	if len(layers) == 0 {
		return nil, errs
	}
	if severalPairs {
		paired := setOf(written(byName[0].labelFiles[0]))
		layers = slices.DeleteFunc(layers, func(l *layer) bool { return !paired[l.name] })
		if len(layers) > 0 {
			found = []mapping{{layers, scenesOf(layers), &byName[0]}}
		}
		return found, errs
	}
	classed := slices.DeleteFunc(slices.Clone(layers), func(l *layer) bool { return l.classField == "" })
	switch {
	case len(classed) > 0:
	case len(byName) > 0 && !byName[0].hasShapes():
		return nil, errs // such as the outline of the study area, beside an image and its mask
	default:
		layers = slices.DeleteFunc(layers, func(l *layer) bool { return l.table != layers[0].table })
		return []mapping{{layers: layers, scenes: scenesOf(layers)}}, errs
	}
	all := scenesOf(classed)
	for _, l := range classed {
		if float64(len(l.scenes)) >= nearTie*float64(len(all)) {
			found = append(found, mapping{layers: []*layer{l}, scenes: l.scenes})
		}
	}
	if found == nil {
		found = []mapping{{layers: classed, scenes: all}}
	}
	return found, errs
}

// scenes leaves out what looks like labels, unless all do.
func (f *folder) scenes() (scenes []placedImage) {
	var labels []placedImage
	for _, family := range inOrder(groupBy(f.images, outline)) {
		for _, name := range family {
			file, err := imageio.Open(f.path(name))
			if err != nil || file.Headers()[0].Place == nil {
				break
			}
			switch look := f.lookAt(family[0])[0]; {
			case look.predicted:
			case !look.manyValues && look.mayBeMask():
				labels = append(labels, placedImage{name, file.Headers()[0]})
			default:
				scenes = append(scenes, placedImage{name, file.Headers()[0]})
			}
		}
	}
	if scenes == nil {
		return labels
	}
	return scenes
}

// readLayers keeps a layer that cannot be put on any image, so that opening the data set says how to mend it.
// It does not keep such a layer beside one that can, which may be the mended one.
func (f *folder) readLayers(names []string, scenes []placedImage) (layers []*layer, errs []error) {
	var unplaced []*layer
	for _, name := range names {
		if !annotation.IsLayerName(name) && scenes == nil {
			continue
		}
		for _, table := range annotation.LayerNames(f.path(name)) {
			content, err := annotation.ReadLayer(f.path(name), table)
			if err != nil && annotation.IsLayerName(name) {
				errs = append(errs, err)
			}
			switch {
			case err != nil || len(content.Features) == 0:
				continue
			case scenes == nil:
				errs = append(errs, errNoScenes(f.root, name))
				continue
			case !content.IsOnMap(scenes[0].Place, scenes[0].size()):
				continue
			}
			l := &layer{Layer: content, name: name, table: table, classField: classField(content)}
			if l.findScenes(scenes) {
				layers = append(layers, l)
			} else {
				l.scenes, unplaced = scenes, append(unplaced, l)
			}
		}
	}
	if layers == nil {
		return unplaced, errs
	}
	return layers, errs
}

func (l *layer) findScenes(scenes []placedImage) (found bool) {
	for _, s := range scenes {
		if projected, err := l.Project(s.Place.System); err == nil && projected.Meets(s.Place, s.size()) {
			l.scenes = append(l.scenes, s)
		}
	}
	return l.scenes != nil
}

func scenesOf(layers []*layer) []placedImage {
	byName := map[string]placedImage{}
	for _, l := range layers {
		for _, s := range l.scenes {
			byName[s.name] = s
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b placedImage) int { return cmp.Compare(a.name, b.name) })
}

// chooseImages takes files of one band on one grid for the bands of one image. Otherwise it takes the scenes that have the most bands.
func (d *Draft) chooseImages(scenes []placedImage) {
	most := slices.MaxFunc(scenes, func(a, b placedImage) int { return cmp.Or(a.Bands-b.Bands, a.Width-b.Width) })
	scenes = slices.DeleteFunc(slices.Clone(scenes), func(s placedImage) bool { return s.Bands != most.Bands })
	nameOf := func(s placedImage) string { return s.name }
	onItsGrid := slices.DeleteFunc(slices.Clone(scenes), func(s placedImage) bool {
		return s.Box() != most.Box() || !s.Place.SameGrid(most.Place, most.Width, most.Height)
	})
	if most.Bands == 1 && len(onItsGrid) > 1 {
		d.images = every.Map(onItsGrid, nameOf)
		d.choose("files of one band that lie on one grid are the bands of one image")
		return
	}
	names := every.Map(scenes, nameOf)
	d.images = []string{patternOf(names)}
	chosen := setOf(names)
	for _, m := range d.folder.find(d.images[0]) {
		if !chosen[m.Written] {
			d.leaveOut = append(d.leaveOut, escape(m.Written))
		}
	}
}

// patternOf matches all the files, and few others.
func patternOf(names []string) string {
	if _, union := differences(names); len(names) == 1 || union != "" && all(names, func(name string) bool { return paths.Ext(name) == paths.Ext(names[0]) }) {
		return strings.ReplaceAll(union, paths.Any, "*")
	}
	return path.Join(commonPattern("**", every.Map(names, path.Dir)), "*") + extensionOf(names)
}
