package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/raster"
)

// labelNames maps labels that are names to classes: those of shapes, of a mask for each class, or of `mask_names`.
type labelNames struct {
	classes  []Class
	declared map[string]uint8
	file     string // that declares them, for messages
}

// newLabelNames takes the file's classes or, if it lists none, a class for each name in use.
func (d *Dataset) newLabelNames(f *file, inUse []string) (*labelNames, error) {
	n := &labelNames{declared: map[string]uint8{}, file: f.path}
	classes := f.classes
	if classes == nil {
		classes = impliedClasses(f, inUse)
	}
	if len(classes) > MaxClasses {
		return nil, f.masks[0].Errorf("its %d labels are past the limit of %d classes; list classes that merge some", len(classes), MaxClasses)
	}
	for label, class := range classes {
		n.classes = append(n.classes, Class{Name: class.name.text})
		if len(class.values) == 0 {
			class.values = []entry{class.name}
		}
		if err := n.declare(class.values, uint8(label)); err != nil {
			return nil, err
		}
	}
	if err := n.declare(f.ignore, raster.Ignored); err != nil {
		return nil, err
	}
	if label, ok := n.declared[annotation.Background]; ok {
		n.declareIfNew("background", label)
	}
	if label := slices.IndexFunc(n.classes, func(c Class) bool { return strings.EqualFold(c.Name, "background") }); label >= 0 {
		n.declareIfNew(annotation.Background, uint8(label))
	}
	if _, ok := n.declared[annotation.Background]; !ok {
		d.notef("pixels outside every shape are ignored; to learn them, add the class `background: %s`", annotation.Background)
	}
	n.declareIfNew(annotation.Background, raster.Ignored)
	n.declareIfNew(annotation.Void, raster.Ignored)
	return n, nil
}

func (n *labelNames) declare(names []entry, label uint8) error {
	for _, name := range names {
		if _, taken := n.declared[paths.Composed(name.text)]; taken {
			return name.Errorf("the label %q is listed twice", name.text)
		}
		n.declared[paths.Composed(name.text)] = label
	}
	return nil
}

func (n *labelNames) declareIfNew(name string, label uint8) {
	if _, taken := n.declared[name]; !taken {
		n.declared[name] = label
	}
}

// impliedClasses is the background and a class for each name that is not ignored.
func impliedClasses(f *file, inUse []string) (classes []classEntry) {
	seen := map[string]bool{}
	for _, e := range f.ignore {
		seen[paths.Composed(e.text)] = true
	}
	if !seen[annotation.Background] && !seen["background"] {
		classes = append(classes, classEntry{name: entry{text: "background"}})
	}
	seen[annotation.Void], seen[annotation.Background], seen["background"] = true, true, true
	for _, name := range every.Map(inUse, paths.Composed) {
		if !seen[name] {
			seen[name], classes = true, append(classes, classEntry{name: entry{text: name}})
		}
	}
	return classes
}

func (n *labelNames) background() uint8 { return n.declared[annotation.Background] }

// lookUp returns the label of a name that was found in a file.
func (n *labelNames) lookUp(name, foundIn string) (uint8, error) {
	label, ok := n.declared[paths.Composed(name)]
	if !ok {
		return 0, fmt.Errorf("%s: the label %q is in neither classes nor ignore; add it to one of them in %s, or %s",
			foundIn, name, n.file, suggest.Hint(name, slices.Collect(maps.Keys(n.declared))))
	}
	return label, nil
}
