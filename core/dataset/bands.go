package dataset

import (
	"slices"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
)

// settleAlpha decides, once for the set, whether the band that files mark as
// opacity is data such as infrared or a stain, and if so inspects them again
// with it kept. The model remembers the decision as its number of bands.
func settleAlpha(items []*item) error {
	marked := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return !it.headers[0].Alpha })
	if len(marked) == 0 {
		return nil
	}
	bands := marked[0].headers[0].Bands + 1
	lacksIt := func(it *item) bool {
		h := it.headers[0]
		return h.Alpha && h.Bands != bands-1 || !h.Alpha && h.Bands != bands
	}
	// Files that have the band without the mark settle it, and so do files that lack it.
	if slices.ContainsFunc(items, lacksIt) || len(marked) == len(items) && !alphaIsData(marked, bands) {
		return nil
	}
	return phrase.FirstFew(every.InParallel(len(marked), func(i int) error {
		marked[i].reading.Bands = bands
		return marked[i].inspect()
	}))
}

// alphaIsData looks at a few files. Wherever real opacity is not zero, it has
// mostly one value. A file that cannot be read says nothing, and fails where it is used.
func alphaIsData(items []*item, bands int) bool {
	const files, blockPixels = 8, 1 << 18
	varied, lit := make([]int, min(files, len(items))), make([]int, min(files, len(items)))
	every.InParallel(len(varied), func(i int) error {
		it := items[i*len(items)/len(varied)]
		file, err := imageio.OpenAs(it.path, imageio.Reading{Axes: it.reading.Axes, Bands: bands, Dimensions: 2})
		if err != nil {
			return err
		}
		source := file.Source(file.Pages() / 2)
		blocks := source.Header().Blocks(blockPixels)
		for _, at := range []int{len(blocks) * 3 / 8, len(blocks) * 5 / 8}[:min(2, len(blocks))] {
			pixels, err := source.Read(blocks[at])
			if err != nil {
				return err
			}
			others, all := countLastBand(pixels)
			varied[i], lit[i] = varied[i]+others, lit[i]+all
		}
		return nil
	})
	excess := 0
	for i := range varied {
		excess += 2*varied[i] - lit[i]
	}
	return excess > 0
}

// countLastBand counts, among a sample of the last band's values that are not
// zero, those that differ from the commonest, and all.
func countLastBand(m *imageio.Image) (varied, lit int) {
	const looks = 4096
	counts, commonest := map[float32]int{}, 0
	for pixel := range m.Scattered(looks) {
		if v := m.Sample(pixel, m.Bands-1); v != 0 {
			counts[v]++
			lit, commonest = lit+1, max(commonest, counts[v])
		}
	}
	return lit - commonest, lit
}
