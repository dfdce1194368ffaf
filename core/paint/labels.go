package paint

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/potts/potts"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

// mostUndos bounds the history, and so the memory.
const mostUndos = 200

// labels are the folder's masks and classes. A change reaches the disk first, and memory only if that worked.
type labels struct {
	folder *folder
	board  *board
	given  []uint8 // the value of each label of the existing data set
	slots  []slot  // for each picture

	mu           sync.Mutex // orders the changes
	undos, redos []change
	copied       map[*imageFile]bool
}

// A slot holds a picture's mask, once that has been read.
type slot struct {
	mask    atomic.Pointer[mask]
	painted atomic.Bool  // its file has been painted on, in this session or an earlier one
	changed atomic.Int64 // the revision of its last change
}

// A change can be reversed by giving a picture this mask.
type change struct {
	picture *picture
	mask    *mask
}

func openLabels(f *folder, b *board) (*labels, error) {
	l := &labels{folder: f, board: b, slots: make([]slot, len(f.pictures)), copied: map[*imageFile]bool{}}
	c, err := readClasses(f.datasetFile)
	if err == nil && f.existing != nil {
		c, err = c.including(f.existing.Classes)
	}
	if err != nil {
		return nil, err
	}
	if len(c.list) == 0 {
		c.list = []class{{Value: 0, Name: "background", Colour: firstColours[0]}, {Value: 1, Name: "object", Colour: firstColours[1]}}
	}
	l.given = unlabelled(potts.Unlabelled + 1)
	for label := 0; f.existing != nil && label < len(f.existing.Classes); label++ {
		l.given[label] = uint8(c.list[c.named(f.existing.Classes[label].Name)].Value)
	}
	for _, file := range f.files {
		stamp, _, _ := imageio.ReadStamp(f.maskPath(file)) // a missing file has none
		l.setPainted(file, exists(f.maskPath(file)) && stamp != copyStamp)
	}
	if !exists(f.datasetFile) && slices.ContainsFunc(f.pictures, l.isPainted) {
		c, err = l.recoverClasses(c)
		if err != nil {
			return nil, err
		}
	}
	atomicfile.RemoveLeftovers(filepath.Join(f.out, masksFolder))
	b.update(func(s *state) { s.classes, s.revision = c, 1 })
	return l, nil
}

// recoverClasses gives each painted value a class again, when the dataset file that named them has gone.
// If the folder has labels of its own, it cannot be known which of their classes a value stood for.
func (l *labels) recoverClasses(c classes) (_ classes, err error) {
	f := l.folder
	if f.existing != nil {
		return c, fmt.Errorf("%s has strokes, but the dataset file that names their classes is missing or has lost its first line, %q; "+
			"put it back, or add --out DIR to start again", f.out, datasetMark)
	}
	var found valueSet
	for _, p := range f.pictures {
		m, err := l.mask(p)
		if err != nil {
			return c, err
		}
		for _, values := range m.cells() {
			found = found.with(values)
		}
	}
	for value := range potts.Unlabelled {
		for found.has(value) && c.find(value) < 0 {
			c, err = c.add("", "")
			if err != nil {
				return c, err
			}
		}
	}
	return c, f.writeDatasetFile(c, nil)
}

func (l *labels) setPainted(file *imageFile, painted bool) {
	for _, p := range file.pictures {
		l.slots[p.id].painted.Store(painted)
	}
}

func (l *labels) isPainted(p *picture) bool { return l.slots[p.id].painted.Load() }

// has reports whether a picture has labels, as far as that is known without reading its mask.
func (l *labels) has(p *picture) bool {
	if m := l.slots[p.id].mask.Load(); m != nil {
		return !m.isBlank()
	}
	return l.isPainted(p) || p.original != nil
}

// mask returns a picture's painted labels, or else those that it came with.
func (l *labels) mask(p *picture) (m *mask, err error) {
	held := &l.slots[p.id].mask
	switch {
	case held.Load() != nil:
		return held.Load(), nil
	case l.isPainted(p):
		m, err = l.folder.readMask(p)
	case p.original != nil:
		m, err = gather(p, p.ByBoxes, func(box raster.Box) ([]uint8, error) { return l.readOriginal(p, box) })
	default:
		m = blankMask(p.Width, p.Height)
	}
	if err != nil {
		return nil, err
	}
	held.CompareAndSwap(nil, m) // a stroke may have come first
	return held.Load(), nil
}

func (l *labels) readOriginal(p *picture, box raster.Box) ([]uint8, error) {
	original, err := p.original.ReadMask(box)
	values := make([]uint8, len(original.Labels))
	for i, label := range original.Labels {
		values[i] = l.given[label]
	}
	return values, err
}

func (l *labels) masksOf(file *imageFile) (masks []*mask, err error) {
	masks = make([]*mask, len(file.pictures))
	for i := 0; err == nil && i < len(masks); i++ {
		masks[i], err = l.mask(file.pictures[i])
	}
	return masks, err
}

// edit replaces a picture's mask by what draw makes of it.
func (l *labels) edit(at touch, draw func(*mask) *mask) error {
	p := at.picture
	l.mu.Lock()
	defer l.mu.Unlock()
	before, err := l.mask(p)
	if err != nil {
		return err
	}
	after := draw(before)
	if after == before {
		return nil
	}
	if err := l.save(p, after); err != nil {
		return err
	}
	l.undos, l.redos = append(l.undos, change{p, before}), nil
	l.undos = slices.Delete(l.undos, 0, max(len(l.undos)-mostUndos, 0))
	l.announce(at)
	return nil
}

// reverse undoes or redoes the last change, and returns its picture, or nil if there is none.
func (l *labels) reverse(redo bool) (*picture, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	from, to := &l.undos, &l.redos
	if redo {
		from, to = to, from
	}
	if len(*from) == 0 {
		return nil, nil
	}
	last := (*from)[len(*from)-1]
	present := change{last.picture, l.slots[last.picture.id].mask.Load()}
	if err := l.save(last.picture, last.mask); err != nil {
		return nil, err
	}
	*from, *to = (*from)[:len(*from)-1], append(*to, present)
	l.announce(touch{picture: last.picture})
	return last.picture, nil
}

func (l *labels) announce(at touch) {
	l.board.update(func(s *state) {
		s.revision, s.last = s.revision+1, at
		s.canUndo, s.canRedo = len(l.undos) > 0, len(l.redos) > 0
		l.slots[at.picture.id].changed.Store(int64(s.revision))
	})
}

func (l *labels) save(p *picture, m *mask) error {
	masks, err := l.masksOf(p.file)
	if err == nil && !exists(l.folder.datasetFile) {
		err = l.folder.writeDatasetFile(l.board.read().classes, nil)
	}
	if err != nil {
		return err
	}
	masks[p.page] = m
	isNeeded := slices.ContainsFunc(p.file.pictures, func(page *picture) bool { return page.original != nil || !masks[page.page].isBlank() })
	err = l.folder.writeMasks(p.file, masks, paintedStamp)
	if err == nil && !isNeeded {
		err = robustio.RemoveAll(l.folder.maskPath(p.file)) // on Windows it waits for a reader to finish
	}
	if err != nil {
		return err
	}
	l.slots[p.id].mask.Store(m)
	l.setPainted(p.file, isNeeded)
	return nil
}

// changeClasses replaces the classes by what change makes of them.
func (l *labels) changeClasses(change func(classes) (classes, error)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	c, err := change(l.board.read().classes)
	if err == nil {
		err = l.folder.writeDatasetFile(c, nil)
	}
	if err == nil {
		l.board.update(func(s *state) { s.classes, s.revision = c, s.revision+1 })
	}
	return err
}
