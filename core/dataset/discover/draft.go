package discover

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/sdk/raster"
)

// A Draft is the dataset file that [Discover] proposes for a folder.
type Draft struct {
	Data             *dataset.Dataset // as the file gives it
	Classes, Ignored []Class
	Choices          []string // what was decided where the folder leaves doubt, and why
	LeftOut          []string // counts the files that neither the data set nor its notes account for

	folder *folder
	seed   uint64
	reading
	mapKeys
	sound      []paths.Match // images that are all background, and have no mask
	named      bool          // the classes' values are label names
	hasStacks  bool          // the images are the pages of stacks
	namesFiles []string      // that the classes' names came from
	unsureTurn error         // set if only the user can tell which way round the masks are

	// The keys of the file that the reading does not give.
	maskNames, foreground, blankMasks, dimensions string
	allBackground, leaveOut                       []string
	splits                                        [3][]string // a list of names, or patterns
}

// A Class is values in the labels, with their share of all pixels in percent.
type Class struct {
	Name   string
	Values []string
	Share  float64
}

// Patterns are the file's images and masks, relative to the folder.
func (d *Draft) Patterns() (images, masks string) {
	return strings.Join(d.images, " + "), strings.Join(d.masks, ", ")
}

// Summary says in a line how the draft reads the folder.
func (d *Draft) Summary() string {
	images, masks := d.Patterns()
	if d.table != "" {
		masks += " (" + d.table + ")"
	}
	return strings.TrimSuffix(fmt.Sprintf("images %s and labels %s: %s", images, masks, d.meaning), ": ")
}

func (d *Draft) choose(format string, args ...any) {
	d.Choices = append(d.Choices, fmt.Sprintf(format, args...))
}

func (f *folder) draft(r reading, seed uint64) (*Draft, error) {
	if err := f.checkNumbering(r); err != nil {
		return nil, err
	}
	d := &Draft{folder: f, seed: seed, reading: r, named: r.hasShapes() || r.labels != nil}
	if d.meaning != "" {
		d.choose("%s", d.meaning)
	}
	if d.axes != "" {
		d.choose("the axes are %s, since the masks then fit the images", d.axes)
	}
	d.findSound()
	classAt := -1
	if !r.hasShapes() {
		var err error
		classAt, err = d.readMasks()
		if err != nil {
			return nil, err
		}
	}
	if !r.listed {
		d.narrow(classAt)
	}
	if err := d.chooseSplits(); err != nil {
		return nil, err
	}
	d.findVolumes()
	d.blankMasks = d.Data.GuessedBlanks
	if d.named || d.blankMasks != "" || len(d.labelFiles[0]) != len(d.imageFiles[0])+len(d.sound) {
		if err := d.measure(); err != nil {
			return nil, err
		}
	}
	namesFiles := setOf(d.namesFiles)
	leftOver := slices.DeleteFunc(slices.Clone(f.files), func(name string) bool { return d.Data.AccountsFor(f.path(name)) || namesFiles[name] })
	d.LeftOut = f.describeLeftOver(leftOver, r)
	return d, nil
}

// readMasks decides what the masks' values mean. It returns the result of [Draft.findKinds].
func (d *Draft) readMasks() (classAt int, err error) {
	s, err := d.survey()
	if err != nil {
		return -1, err
	}
	before := len(d.Choices)
	if d.named {
		d.choose("each set of masks marks the class that its path names; where they overlap, the smaller is on top")
	} else if d.findMaskNames() {
		d.named = true
		return -1, nil
	} else if err := d.guessClasses(s); err != nil {
		return -1, err
	}
	classAt = -1
	if !d.named && len(d.Classes) == 2 && len(d.Ignored) == 0 && d.namesFiles == nil {
		after := len(d.Choices)
		classAt = d.findKinds()
		if classAt >= 0 {
			d.Choices = slices.Delete(d.Choices, before, after) // they were about values
		}
	}
	several := len(d.labelFiles[0]) > len(d.imageFiles[0])
	if several {
		d.choose("the masks of an image are joined, as they are when each marks one object")
	}
	switch {
	case d.named || classAt >= 0:
		d.named, d.Classes, d.foreground = true, nil, s.foreground()
	case (several || d.sound != nil) && len(d.Classes) == 2 && s.isDrawnOnWhite():
		d.Classes[0].Values, d.Classes[1].Values = d.Classes[1].Values, d.Classes[0].Values // the background comes first
	}
	return classAt, nil
}

// open reads the draft as any dataset file is read, so that both give the same data.
func (d *Draft) open() error {
	text := d.text("")
	if d.unsureTurn != nil {
		text = append(text, "mask_orientation: viewed\n"...) // either will do for listing classes and splits
	}
	data, err := dataset.Parse(text, d.folder.root, d.seed)
	if unsure, ok := errors.AsType[dataset.UnsureTurnError](err); ok {
		unsure.File = "the dataset file, which `potts init` writes,"
		d.unsureTurn = unsure
		d.choose("set mask_orientation before you train, since %s is turned by EXIF and %s fits it either way round", unsure.Image, unsure.Mask)
		return d.open()
	}
	if err == nil {
		d.Data = data
	}
	return err
}

// measure finds the classes' shares from the labels themselves, and lists the classes if they are named.
func (d *Draft) measure() error {
	examples := d.Data.All()
	var (
		lock   sync.Mutex
		counts [raster.Ignored + 1]float64
		total  float64
	)
	err := phrase.FirstFew(every.InParallel(len(examples), func(i int) error {
		own, err := examples[i].CountLabels()
		lock.Lock()
		defer lock.Unlock()
		for label, n := range own {
			counts[label], total = counts[label]+float64(n), total+float64(n)
		}
		return err
	}))
	if err != nil {
		return err
	}
	if !d.named {
		for label := range d.Classes {
			d.Classes[label].Share = 100 * counts[label] / total
		}
		return nil
	}
	shares := every.Map(counts[:], func(n float64) float64 { return 100 * n / total })
	if d.onMap {
		d.listMapped(shares)
		return nil
	}
	return d.listNamed(shares)
}

// listNamed lists the classes that the data set took from label names, given each label's share.
func (d *Draft) listNamed(shares []float64) error {
	labels := dataset.ClassNames(d.Data.Classes)
	names := d.namesOfNumbers(labels[1:])
	d.Classes = []Class{{labels[0], []string{annotation.Background}, shares[0]}}
	for label, text := range labels[1:] {
		switch class := (Class{cmp.Or(names[text], text), []string{text}, shares[label+1]}); {
		case isVoidName(class.Name):
			d.choose("the label %s is void; move it to classes if it is one", class.Name)
			d.Ignored = append(d.Ignored, class)
		case class.Share == 0 && !d.hasShapes() || strings.EqualFold(class.Name, labels[0]):
			d.Classes[0].Values, d.Classes[0].Share = append(d.Classes[0].Values, text), d.Classes[0].Share+class.Share
		default:
			d.Classes = append(d.Classes, class)
		}
	}
	if shares[raster.Ignored] > 0 {
		d.Ignored = append(d.Ignored, Class{"", []string{annotation.Void}, shares[raster.Ignored]})
	}
	if d.Classes[0].Share == 0 && len(d.Classes) > 2 { // the labels cover everything
		d.Classes, d.Ignored = d.Classes[1:], append(d.Ignored, d.Classes[0])
	} else if d.hasShapes() {
		d.choose("pixels outside every shape are the class background; move %s to ignore if only parts of the images were labelled", annotation.Background)
	}
	if slices.Equal(labels, every.Map(d.Classes, func(c Class) string { return c.Name })) {
		return nil
	}
	return d.open()
}

// agreesWith reports whether two drafts give the same images the same regions, however they name them.
func (d *Draft) agreesWith(other *Draft) bool {
	least := 0.98
	if d.hasShapes() != other.hasShapes() {
		least = 0.7 // tools draw outlines differently
	}
	byName := groupBy(other.Data.All(), func(e *dataset.Example) string { return paths.Stem(e.Name) })
	both := map[[2]uint8]float64{}
	var own, others [raster.Ignored + 1]float64
	for _, e := range spaced(d.Data.All(), 4*samples) {
		same := byName[paths.Stem(e.Name)]
		if same == nil || same[0].Bands != e.Bands || same[0].Box() != e.Box() {
			continue
		}
		box := e.Blocks(imageio.BlockPixels)[0]
		a, errA := e.ReadMask(box)
		b, errB := same[0].ReadMask(box)
		for at := 0; errA == nil && errB == nil && at < len(a.Labels); at += 3 {
			if a.Labels[at] != raster.Ignored && b.Labels[at] != raster.Ignored {
				both[[2]uint8{a.Labels[at], b.Labels[at]}]++
				own[a.Labels[at]]++
				others[b.Labels[at]]++
			}
		}
	}
	matched := 0
	for labels, n := range both {
		matched += oneIf(n >= least*(own[labels[0]]+others[labels[1]]-n))
	}
	inUse := func(counts []float64) int {
		return len(slices.DeleteFunc(counts, func(n float64) bool { return n == 0 }))
	}
	return matched > 0 && matched == inUse(own[:]) && matched == inUse(others[:]) && d.meaning == other.meaning
}
