package dataset

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/scenes"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/raster"
)

// IsSynthetic reports whether a spec for [Open] means generated scenes, and so is not a path.
func IsSynthetic(spec string) bool {
	return spec == "" || spec == "synthetic" || strings.HasPrefix(spec, "synthetic:")
}

func parseSynthetic(spec string) (scenes.Set, error) {
	set := scenes.Default
	seed := int(set.Seed)
	options := map[string]*int{"count": &set.Count, "width": &set.Width, "height": &set.Height, "classes": &set.Classes, "seed": &seed}
	_, given, _ := strings.Cut(spec, ":")
	for option := range strings.FieldsFuncSeq(given, func(r rune) bool { return r == ',' || r == ' ' }) {
		name, text, _ := strings.Cut(option, "=")
		if options[name] == nil {
			return set, fmt.Errorf("unknown option %q; %s", name, suggest.Hint(name, slices.Collect(maps.Keys(options))))
		}
		number, err := strconv.Atoi(text)
		if err != nil {
			return set, fmt.Errorf("%s must be a whole number, as in %s=%d", name, name, *options[name])
		}
		*options[name] = number
	}
	set.Seed = uint64(seed)
	return set, set.Check()
}

func openSynthetic(spec string) (*Dataset, error) {
	set, err := parseSynthetic(spec)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	d := &Dataset{Name: "synthetic scenes", Synthetic: true, Bands: 3}
	for _, class := range set.Legend() {
		c := class.Colour
		d.Classes = append(d.Classes, Class{Name: class.Name, Colour: c, Value: maskvalue.Colour(c.R, c.G, c.B).String()})
	}
	for i := range set.Count {
		e := &Example{Name: fmt.Sprintf("images/synthetic_%04d.png", i), Width: set.Width, Height: set.Height, Depth: 1, Bands: 3}
		e.output = e.Name
		digest := func() (string, error) {
			return digestOf(scenes.Version, set.Width, set.Height, set.Classes, set.Seed, i), nil
		}
		e.image = source[*imageio.Image]{func(box raster.Box) (*imageio.Image, error) { return set.Image(i).Crop(box), nil }, digest}
		e.truth = source[[]uint8]{func(box raster.Box) ([]uint8, error) { return e.cropLabels(set.Mask(i).Labels, box), nil }, derived(digest, "mask")}
		// Scenes are in no order, so taking turns is a random split.
		split := []*[]*Example{&d.Train, &d.Test, &d.Train, &d.Validation, &d.Train}[i%5]
		*split = append(*split, e)
	}
	return d, nil
}

// WriteSynthetic saves the scenes that a spec for [Open] names as an ordinary
// data set in folder, with the same splits, and returns its dataset file's path.
func WriteSynthetic(folder, spec string) (string, error) {
	d, err := openSynthetic(spec)
	if err != nil {
		return "", err
	}
	all := d.All()
	errs := every.InParallel(len(all), func(i int) error {
		m, _ := all[i].Image() // drawing cannot fail
		if err := imageio.WritePNG(filepath.Join(folder, all[i].Name), m, ""); err != nil {
			return err
		}
		mask, _ := all[i].Mask()
		return imageio.WriteLabels(filepath.Join(folder, "masks", path.Base(all[i].Name)), mask, Colours(d.Classes), "")
	})
	text := []byte("# Synthetic scenes.\nimages: images/*.png\nmasks: masks/*.png\nclasses:\n")
	for _, class := range d.Classes {
		text = fmt.Appendf(text, "  %s: %q\n", class.Name, class.Value)
	}
	text = append(text, "splits:\n"...)
	for i, split := range d.splits() {
		var names []byte
		for _, e := range *split {
			names = fmt.Appendln(names, path.Base(e.Name))
		}
		errs = append(errs, atomicfile.WriteBytes(filepath.Join(folder, "splits", splitNames[i]+".txt"), names))
		text = fmt.Appendf(text, "  %s: splits/%[1]s.txt\n", splitNames[i])
	}
	file := filepath.Join(folder, FileName)
	return file, phrase.FirstFew(append(errs, atomicfile.WriteBytes(file, text)))
}
