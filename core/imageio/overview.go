package imageio

import "slices"

// Overviews returns the smaller copies of an image that its file holds.
func Overviews(source Source) (overviews []Source) {
	switch source := source.(type) {
	case pageSource:
		for _, overview := range source.page.overviews {
			overviews = append(overviews, pageSource{source.file, overview})
		}
	case joinedSource:
		for _, bands := range ofEqualSize(source.sources, Overviews, Source.Header) {
			if joined, err := JoinBands(bands...); err == nil {
				overviews = append(overviews, joined)
			}
		}
	}
	return overviews
}

// ofEqualSize lists, for each size in which every part has an overview, those overviews.
func ofEqualSize[T any](parts []T, overviews func(T) []T, header func(T) Header) (sets [][]T) {
	for _, first := range overviews(parts[0]) {
		var set []T
		for _, part := range parts {
			own := overviews(part)
			if at := slices.IndexFunc(own, func(o T) bool { return header(o).Box() == header(first).Box() }); at >= 0 {
				set = append(set, own[at])
			}
		}
		if len(set) == len(parts) {
			sets = append(sets, set)
		}
	}
	return sets
}
