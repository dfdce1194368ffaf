package paint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/potts/potts"
)

const (
	// A large picture is cut into cells, and the sketch trains on those that have labels. Each is seen with a
	// halo, which is about the reach of the sketch's filters. Both are multiples of a strip's rows and of any lattice.
	cellSide, halo = 192, 32
	// wholePixels is the size up to which a picture is one window.
	wholePixels = 1 << 19
	// sketchPixels bounds all windows together, and so the time of an answer, however much is labelled.
	sketchPixels = 4 << 20
	// mirroredPixels bounds them together with their mirror images.
	mirroredPixels = 3 << 19
)

// A sketcher trains the pipeline that gives the first answer.
type sketcher struct {
	engine *potts.Engine
	labels *labels
	pixels *pixels

	basis basis
}

// A basis is the model whose features later ones take over, with what they were fitted on.
type basis struct {
	model *potts.Model
	extent
}

// An extent says how much data there is.
type extent struct {
	classes                                string
	bands, orientations, windows, labelled int
}

func extentOf(data potts.Examples) extent {
	e, pixels := extent{classes: fmt.Sprintf("%q", data.Classes), orientations: 4, windows: len(data.Train)}, 0
	for _, example := range data.Train {
		pixels, e.bands = pixels+len(example.Labels), max(e.bands, example.Image.Bands())
		e.labelled += len(example.Labels) - bytes.Count(example.Labels, []byte{potts.Unlabelled})
	}
	// The forest also sees mirrored views, while there are few enough pixels for that to be quick.
	for e.orientations > 1 && e.orientations*pixels > mirroredPixels {
		e.orientations /= 2
	}
	return e
}

// suits reports whether the features will do for the data. They are fitted again only when that has
// grown severalfold, which is seldom, since all that has been computed with them is then lost.
func (b basis) suits(now extent) bool {
	const growth = 4
	return b.model != nil && b.classes == now.classes && b.bands == now.bands && b.orientations == now.orientations &&
		now.windows < growth*b.windows && now.labelled < growth*b.labelled
}

func startSketcher(ctx context.Context, options potts.Options, memory int, l *labels, x *pixels) (*sketcher, error) {
	engine, err := potts.Start(ctx, potts.Options{Plugins: options.Plugins, Threads: options.Threads, Memory: memory})
	return &sketcher{engine: engine, labels: l, pixels: x}, err
}

// train is for one caller at a time.
func (s *sketcher) train(ctx context.Context, data potts.Examples) (*potts.Model, error) {
	now := extentOf(data)
	if s.basis.suits(now) {
		return s.basis.model.Retrain(ctx, data)
	}
	pipeline, err := potts.LoadPipeline("sketch", fmt.Sprint("classifiers.trees.orientations=", now.orientations))
	if err != nil {
		return nil, err
	}
	model, err := s.engine.Train(ctx, pipeline, data)
	s.basis = basis{model, now}
	return model, err
}

// warmUp starts the plugins by training on four pixels, so that the first stroke does not wait for them.
func (s *sketcher) warmUp(ctx context.Context) {
	// Any failure comes again with the first strokes, and is shown then.
	tiny, _ := potts.NewImage(potts.Shape{Width: 4, Height: 1}, []uint8{0, 0, 9, 9})
	_, _ = s.train(ctx, potts.Examples{Classes: []string{"a", "b"}, Train: []potts.Example{{Image: tiny, Labels: []uint8{0, 0, 1, 1}}}})
}

// A window is a part of a picture that has labels. Its place does not depend on
// them, so the engine computes its features once for all the strokes in it.
type window struct {
	picture *picture
	mask    *mask
	core    image.Rectangle
	values  valueSet
}

// withHalo is an area and its surroundings, from a corner that keeps the lattices of the whole picture.
func withHalo(p *picture, area image.Rectangle) image.Rectangle {
	area.Min = area.Min.Div(halo).Mul(halo)
	return area.Inset(-halo).Intersect(p.bounds())
}

func (w window) frame() image.Rectangle { return withHalo(w.picture, w.core) }

func pixelsIn(area image.Rectangle) int { return area.Dx() * area.Dy() }

func windowsOf(p *picture, m *mask) (windows []window) {
	cells := m.cells()
	if len(cells) > 0 && p.Box().Pixels() <= wholePixels {
		whole := window{picture: p, mask: m, core: p.bounds()}
		for _, values := range cells {
			whole.values = whole.values.with(values)
		}
		return []window{whole}
	}
	scattered := func(a, b image.Point) int { return cmp.Compare(scatter(a.Y<<16|a.X), scatter(b.Y<<16|b.X)) }
	for _, cell := range slices.SortedFunc(maps.Keys(cells), scattered) {
		core := image.Rect(0, 0, cellSide, cellSide).Add(cell.Mul(cellSide)).Intersect(p.bounds())
		windows = append(windows, window{p, m, core, cells[cell]})
	}
	return windows
}

// scatter orders numbers so that any first few are spread over their range.
func scatter(n int) uint32 {
	const goldenStep = 2654435769 // 2³² over the golden ratio
	return uint32(n) * goldenStep
}

// candidates has the windows of the pictures that were painted last, and then of others, up to a few times what can be used.
func (s *sketcher) candidates(ctx context.Context) (all []window, err error) {
	const surplus = 4
	l := s.labels
	rank := map[*picture]int64{}
	for _, p := range l.folder.pictures {
		switch {
		case !l.has(p):
		case l.isPainted(p):
			rank[p] = 1 + l.slots[p.id].changed.Load()
		case p.split == "train":
			rank[p] = 0
		}
	}
	pixels := 0
	for _, p := range slices.SortedFunc(maps.Keys(rank), func(a, b *picture) int {
		return cmp.Or(cmp.Compare(rank[b], rank[a]), cmp.Compare(scatter(a.id), scatter(b.id)))
	}) {
		m, err := l.mask(p)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, w := range windowsOf(p, m) {
			all, pixels = append(all, w), pixels+pixelsIn(w.frame())
		}
		if pixels > surplus*sketchPixels {
			break
		}
	}
	return all, nil
}

// choose takes a window of each class, then those of the last stroke, and then others while they fit.
func choose(candidates []window, last touch) (chosen []window, found valueSet) {
	isTouched := func(w window) bool { return w.picture == last.picture && w.core.Overlaps(last.area) }
	addsClass := func(w window) bool { return found.with(w.values) != found }
	pixels := 0
	for pass, wanted := range []func(window) bool{addsClass, isTouched, func(window) bool { return true }} {
		candidates = slices.DeleteFunc(candidates, func(w window) bool {
			if !wanted(w) || pass > 0 && pixels+pixelsIn(w.frame()) > sketchPixels {
				return false
			}
			chosen, found, pixels = append(chosen, w), found.with(w.values), pixels+pixelsIn(w.frame())
			return true
		})
	}
	slices.SortFunc(chosen, func(a, b window) int {
		return cmp.Or(a.picture.id-b.picture.id, a.core.Min.Y-b.core.Min.Y, a.core.Min.X-b.core.Min.X)
	})
	return chosen, found
}

// errTooFewClasses is no failure: the user has only begun.
var errTooFewClasses = errors.New("paint a stroke of at least two classes first")

// examples returns what the sketch trains on.
func (s *sketcher) examples(ctx context.Context, now state) (potts.Examples, error) {
	data := potts.Examples{Classes: now.classes.names()}
	candidates, err := s.candidates(ctx)
	if err != nil {
		return data, err
	}
	windows, found := choose(candidates, now.last)
	if len(slices.DeleteFunc(slices.Clone(now.classes.list), func(c class) bool { return !found.has(c.Value) })) < 2 {
		return data, errTooFewClasses
	}
	for _, w := range windows {
		frame := w.frame()
		seen, err := s.pixels.window(ctx, w.picture, frame)
		if err != nil {
			return data, err
		}
		labels := unlabelled(pixelsIn(frame))
		paste(labels, frame, now.classes.labelsOf(w.mask.read(w.core, 1)), w.core)
		data.Train = append(data.Train, potts.Example{Image: seen.image, Labels: labels})
	}
	return data, nil
}

// paste copies the pixels that two areas share.
func paste(to []uint8, toArea image.Rectangle, from []uint8, fromArea image.Rectangle) {
	shared, depth := toArea.Intersect(fromArea), len(to)/pixelsIn(toArea)
	row := func(pixels []uint8, area image.Rectangle, y int) []uint8 {
		return pixels[((y-area.Min.Y)*area.Dx()+shared.Min.X-area.Min.X)*depth:][:shared.Dx()*depth]
	}
	for y := shared.Min.Y; y < shared.Max.Y; y++ {
		copy(row(to, toArea, y), row(from, fromArea, y))
	}
}
