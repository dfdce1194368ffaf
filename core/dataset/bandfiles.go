package dataset

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// bandMarks tell which band a file holds. For the file's name and then each folder above it,
// they have a pattern for each band, or nil where the bands' paths did not differ.
type bandMarks [][]paths.Pattern

// lastWord is what a band's mark keeps of the text before it: _ch of scan_ch1.
var lastWord = regexp.MustCompile(`[^\pL\pN*}]?[\pL\pN]*$`)

// newBandMarks keeps of the training files' patterns only what tells the bands apart,
// so that test_red/red_7.tif is recognised by a model that saw train_red/red_1.tif.
func newBandMarks(patterns []string) (marks bandMarks) {
	parts := every.Map(patterns, func(pattern string) []string { return upwards(paths.Stem(pattern)) })
	for up := 0; !slices.ContainsFunc(parts, func(own []string) bool { return up >= len(own) }); up++ {
		start := parts[0][up]
		for _, own := range parts {
			for !strings.HasPrefix(own[up], start) {
				start = start[:len(start)-1]
			}
		}
		marks = append(marks, nil)
		if slices.ContainsFunc(parts, func(own []string) bool { return own[up] != start }) {
			dropped := len(start) - len(lastWord.FindString(start))
			marks[up] = every.Map(parts, func(own []string) paths.Pattern {
				return paths.NewPattern(strings.Repeat("*", min(dropped, 1)) + own[up][dropped:] + ".*")
			})
		}
	}
	return marks
}

func upwards(name string) []string {
	parts := strings.Split(name, "/")
	slices.Reverse(parts)
	return parts
}

// image returns what a file has in common with the other bands of its image, if it holds this band.
// The innermost mark must fit; folders further up may have been renamed.
func (marks bandMarks) image(file string, band int) (key string, ok bool) {
	parts := upwards(paths.Stem(filepath.ToSlash(file)))
	for up, patterns := range marks[:min(len(marks), len(parts))] {
		if patterns == nil {
			continue
		}
		m, fits := patterns[band].MatchStem(parts[up] + ".extension")
		if fits {
			parts[up], ok = paths.Key(m.Texts), true
		} else if !ok {
			return "", false
		}
	}
	return path.Join(parts...), ok
}

// groupBands gives the file of each image's first band the paths of the others, and drops those.
// A file that is no band stays as it is, since it may hold all bands itself.
func groupBands(files []*imageFile, patterns []string) (grouped []*imageFile, errs []error) {
	marks := newBandMarks(patterns)
	var keys []string
	images := map[string][]*imageFile{}
	for _, file := range files {
		full, _ := filepath.Abs(file.path) // it fails only without a working folder, and then so does opening
		key, band := "", 0
		for isBand := false; band < len(patterns); band++ {
			key, isBand = marks.image(full, band)
			if isBand {
				break
			}
		}
		if band == len(patterns) {
			grouped = append(grouped, file)
			continue
		}
		if images[key] == nil {
			keys, images[key] = append(keys, key), make([]*imageFile, len(patterns))
		}
		if other := images[key][band]; other != nil {
			errs = append(errs, fmt.Errorf("%s and %s are the same band of one image; remove one", other.path, file.path))
		}
		images[key][band] = file
	}
	for _, key := range keys {
		bands := images[key]
		if lacking := slices.Index(bands, nil); lacking >= 0 {
			given := bands[slices.IndexFunc(bands, func(file *imageFile) bool { return file != nil })]
			errs = append(errs, fmt.Errorf("%s is one of the %d files of an image, and the one like %s is not among those given",
				given.path, len(patterns), patterns[lacking]))
			continue
		}
		bands[0].bandPaths = every.Map(bands[1:], func(file *imageFile) string { return file.path })
		grouped = append(grouped, bands[0])
	}
	return grouped, errs
}

// FindBands lists the files that match the patterns for the bands, which are relative to a folder.
func FindBands(folder string, patterns []string) (files []string, errs []error) {
	for _, pattern := range patterns {
		matches, _, failures := paths.NewPattern(pattern).Find(folder)
		if len(matches) == 0 {
			failures = append(failures, fmt.Errorf("no image in %s matches %s", folder, pattern))
		}
		for _, m := range matches {
			files = append(files, paths.Resolve(folder, m.Written))
		}
		errs = append(errs, failures...)
	}
	return files, errs
}
