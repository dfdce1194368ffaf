package dataset

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// A series is the files of one folder whose names differ only in the number of the slice.

var (
	anyNumber = regexp.MustCompile(`\d+`)
	// zOrTime finds a letter that says what the number after it counts, as in cell_t02_z014.
	zOrTime = regexp.MustCompile(`(?i)(?:^|[^a-z])([zt])[_-]?$`)
)

// A sliceName is a path cut at one of its name's numbers.
type sliceName struct {
	before, after string
	number        int
}

// cutsOf lists the ways to read a path as a slice's, the likeliest first: at a number after z, or else at the later numbers.
func cutsOf(name string) (cuts []sliceName) {
	folder, stem := path.Split(paths.Stem(name))
	for _, at := range slices.Backward(anyNumber.FindAllStringIndex(stem, -1)) {
		number, err := strconv.Atoi(stem[at[0]:at[1]])
		cut := sliceName{folder + stem[:at[0]], stem[at[1]:], number}
		switch letter := zOrTime.FindStringSubmatch(stem[:at[0]]); {
		case err != nil:
		case letter == nil:
			cuts = append(cuts, cut)
		case strings.EqualFold(letter[1], "z"):
			return []sliceName{cut}
		}
	}
	return cuts
}

// IsNamedAsSlice reports whether a file's name has a number after a z, as microscopes write it.
func IsNamedAsSlice(name string) bool {
	return slices.ContainsFunc(cutsOf(filepath.ToSlash(name)), func(cut sliceName) bool { return zOrTime.MatchString(cut.before) })
}

// groupSeries returns each series among some files, in the order of its numbers.
func groupSeries[File any](files []File, pathOf func(File) string) (series [][]File) {
	type key struct{ before, after string }
	cuts, sharing := make([][]sliceName, len(files)), map[key]int{}
	for i, file := range files {
		cuts[i] = cutsOf(filepath.ToSlash(pathOf(file)))
		for _, cut := range cuts[i] {
			sharing[key{cut.before, cut.after}]++
		}
	}
	var members [][]int
	places, numbers := map[key]int{}, make([]int, len(files))
	for i := range files {
		at := slices.IndexFunc(cuts[i], func(cut sliceName) bool { return sharing[key{cut.before, cut.after}] > 1 })
		if at < 0 {
			continue
		}
		own := key{cuts[i][at].before, cuts[i][at].after}
		if _, seen := places[own]; !seen {
			places[own], members = len(members), append(members, nil)
		}
		members[places[own]], numbers[i] = append(members[places[own]], i), cuts[i][at].number
	}
	for _, own := range members {
		slices.SortStableFunc(own, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
		if len(own) > 1 {
			series = append(series, every.Map(own, func(i int) File { return files[i] }))
		}
	}
	return series
}

// cutBetween cuts the first of two names of one series at the number in which they differ.
func cutBetween(name, other string) (own, others sliceName) {
	for _, own := range cutsOf(name) {
		for _, others := range cutsOf(other) {
			if own.before == others.before && own.after == others.after {
				return own, others
			}
		}
	}
	return sliceName{}, sliceName{}
}

// checkNumbers is an error if a slice is missing or there twice, which would shift all those behind it.
func checkNumbers(series []*Example) error {
	steps := make([]int, len(series)-1)
	for i := range steps {
		own, next := cutBetween(filepath.ToSlash(series[i].Path), filepath.ToSlash(series[i+1].Path))
		steps[i] = next.number - own.number
	}
	least := slices.Min(steps)
	for i, step := range steps {
		if step == 0 {
			return fmt.Errorf("%s and %s are the same slice of a volume; remove one", series[i].Path, series[i+1].Path)
		} else if step != least && least > 0 {
			return fmt.Errorf("a slice of a volume is missing between %s and %s; add it, or number the files evenly", series[i].Path, series[i+1].Path)
		}
	}
	return nil
}

// stackAll makes the volume of each series. One that is alone in its folder is
// named after that, and any other after what its files' names have in common.
func stackAll(series [][]*Example) ([]*Example, []error) {
	inFolder := map[string]int{}
	for _, own := range series {
		inFolder[filepath.Dir(own[0].Path)]++
	}
	volumes := make([]*Example, len(series))
	return volumes, every.InParallel(len(series), func(i int) (err error) {
		first := series[i][0]
		folder, _ := filepath.Abs(filepath.Dir(first.Path)) // it fails only without a working folder
		name := path.Dir(first.Name)
		if name == "." {
			name = filepath.Base(folder)
		}
		if inFolder[filepath.Dir(first.Path)] > 1 {
			cut, _ := cutBetween(path.Base(first.Name), path.Base(series[i][1].Name))
			common := strings.Trim(strings.TrimRight(zOrTime.ReplaceAllString(cut.before, ""), "_- .")+cut.after, "_- .")
			name = path.Join(path.Dir(first.Name), cmp.Or(common, "volume"))
		}
		if err := checkNumbers(series[i]); err != nil {
			return err
		}
		volumes[i], err = stack(name+paths.Ext(first.Name), series[i])
		return err
	})
}

// stack makes a volume of pictures, which all have labels or all have none.
func stack(name string, pictures []*Example) (*Example, error) {
	image, err := imageio.StackSources(
		every.Map(pictures, func(e *Example) imageio.Source { return e.source }), every.Map(pictures, func(e *Example) string { return e.Path }))
	if err != nil {
		return nil, err
	}
	volume := newExample(name, image, joinDigests(every.Map(pictures, func(e *Example) func() (string, error) { return e.image.digest })))
	volume.Path, volume.slices = pictures[0].Path, pictures
	if pictures[0].truth.read == nil {
		return volume, nil
	}
	volume.truth.digest = joinDigests(every.Map(pictures, func(e *Example) func() (string, error) { return e.truth.digest }))
	volume.truth.read = func(box raster.Box) ([]uint8, error) {
		labels := make([]uint8, 0, box.Pixels())
		for _, slice := range pictures[box.Min.Z:box.Max.Z] {
			own, err := slice.truth.read(raster.Rect(box.Min.X, box.Min.Y, box.Max.X, box.Max.Y))
			if err != nil {
				return nil, err
			}
			labels = append(labels, own...)
		}
		return labels, nil
	}
	return volume, nil
}

// SlicePaths has the file of each slice, or is nil unless the example is a volume made of such files.
func (e *Example) SlicePaths() (paths []string) {
	for _, slice := range e.slices {
		paths = append(paths, slice.Path)
	}
	return paths
}

// isPicture reports whether the example is flat, and all of its file.
func (e *Example) isPicture() bool {
	return !e.IsVolume() && path.Base(e.Name) == filepath.Base(e.Path)
}

// stackSlices replaces each series among some unlabelled examples by its volume.
func stackSlices(examples []*Example) (stacked []*Example, errs []error) {
	pictures := slices.DeleteFunc(slices.Clone(examples), func(e *Example) bool { return !e.isPicture() })
	series := groupSeries(pictures, func(e *Example) string { return e.Path })
	volumes, failures := stackAll(series)
	return replaceSeries(examples, series, volumes), slices.DeleteFunc(failures, func(err error) bool { return err == nil })
}

// replaceSeries puts each volume that is not nil in the place of its first slice, and drops all slices.
func replaceSeries[T any](all []*T, series [][]*T, volumes []*T) (replaced []*T) {
	by := map[*T]*T{}
	for i, own := range series {
		for _, slice := range own {
			by[slice] = nil
		}
		by[own[0]] = volumes[i]
	}
	for _, one := range all {
		if volume, isSlice := by[one]; !isSlice {
			replaced = append(replaced, one)
		} else if volume != nil {
			replaced = append(replaced, volume)
		}
	}
	return replaced
}

// findSeries returns the series that have labels, and marks their slices that have none.
func findSeries(f *file, items []*item, source labels) [][]*item {
	if f.reading.Dimensions != 3 {
		return nil
	}
	series := slices.DeleteFunc(groupSeries(items, func(it *item) string { return it.path }), func(own []*item) bool {
		hasLabels := slices.ContainsFunc(own, func(it *item) bool { return source.lacks(it) == nil || matchesAny(f.allBackground, it.match.Written) })
		return !hasLabels || own[0].inspect() != nil || !own[0].pages[0].isPicture()
	})
	for _, it := range slices.Concat(series...) {
		it.isGap = source.lacks(it) != nil
	}
	return series
}

// stackSeries replaces each series of opened items by an item for its volume.
func stackSeries(items []*item, series [][]*item) ([]*item, error) {
	for _, it := range slices.Concat(series...) {
		if !it.pages[0].isPicture() {
			return nil, fmt.Errorf("%s is named like a slice of a volume, but has several pages; move it to another folder", it.path)
		}
	}
	volumes, errs := stackAll(every.Map(series, func(own []*item) []*Example {
		return every.Map(own, func(it *item) *Example { return it.pages[0] })
	}))
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	stacked := make([]*item, len(series))
	for i, own := range series {
		stacked[i] = new(*own[0])
		stacked[i].pages, stacked[i].headers = volumes[i:i+1], []imageio.Header{volumes[i].Header()}
		stacked[i].labelFiles = slices.Concat(every.Map(own, func(it *item) []string { return it.labelFiles })...)
	}
	return replaceSeries(items, series, stacked), nil
}
