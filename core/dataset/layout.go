package dataset

import (
	"cmp"
	"maps"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// A layout is patterns that pair a folder's images with their labels. While it
// is being looked for, they have no extension and every **/ that might be needed.
type layout struct{ images, masks string }

// Words in paths that mark labels, and those that mark a tool's other outputs.
var (
	labelWords = regexp.MustCompile(`mask|label|truth|annot|segment|manual|trimap|scribble|target|gtfine|` +
		`(?:^|[^a-z])(?:gts?|segs?|anns?|lbls?)(?:$|[^a-z])`)
	asideWords = regexp.MustCompile(`object|instance|visuali[sz]|viz|overlay|preview|predict|npy/`)
)

func labelScore(name string) int { return len(labelWords.FindAllString(strings.ToLower(name), -1)) }

// layoutsByName lists ways to pair the files, the likeliest first, taking for masks those whose paths say so.
func layoutsByName(images []string) []layout {
	scores := map[string]int{}
	least := math.MaxInt // a word that every path has, as in a folder called segmentation, tells nothing
	for _, name := range images {
		scores[name] = labelScore(name)
		least = min(least, scores[name])
	}
	masks := slices.DeleteFunc(slices.Clone(images), func(name string) bool { return scores[name] == least })
	return voteOnLayouts(images, masks, math.MaxInt, func(image, mask string) bool { return scores[mask] > scores[image] })
}

// layoutsByContent is for folders whose names tell nothing. It takes for masks the files that are mostly flat.
func layoutsByContent(folder string, images []string) []layout {
	const fewMasks, fewPartners, flat = 24, 8, 0.7
	looks := map[string]look{}
	lookAt := func(name string) look {
		if _, ok := looks[name]; !ok {
			looks[name] = measureLook(filepath.Join(folder, name))
		}
		return looks[name]
	}
	masks := slices.DeleteFunc(spaced(images, fewMasks), func(name string) bool { return lookAt(name).flatness < flat })
	return voteOnLayouts(images, masks, fewPartners, func(image, mask string) bool {
		return lookAt(image).pixels == lookAt(mask).pixels && 1-lookAt(image).flatness > 2*(1-lookAt(mask).flatness)
	})
}

// A look is an image's area, and the share of its pixels that repeat the one before.
type look struct {
	pixels   int
	flatness float64
}

// measureLook returns zero for a file that cannot be a mask.
func measureLook(path string) look {
	file, err := imageio.Open(path)
	if err != nil {
		return look{}
	}
	stored, err := file.Stored(0)
	if err != nil {
		return look{}
	}
	l := look{pixels: stored.Width * stored.Height}
	if p, err := maskvalue.NewPixels(stored); err == nil {
		l.flatness = 1
		for range p.Runs() {
			l.flatness -= 1 / float64(l.pixels)
		}
	}
	return l
}

// spaced takes about n names from all over a list.
func spaced(names []string, n int) (taken []string) {
	for i := 0; i < len(names); i += len(names)/n | 1 {
		taken = append(taken, names[i])
	}
	return taken
}

// voteOnLayouts lets some masks each vote for the layouts that join them to their most alike images.
// For each it tries at most patience images.
func voteOnLayouts(images, masks []string, patience int, mayPair func(image, mask string) bool) []layout {
	const voters, ballots = 100, 4
	byPart := map[string][]string{}
	for _, image := range images {
		for _, part := range nameParts(image) {
			byPart[part.text] = append(byPart[part.text], image)
		}
	}
	votes := map[layout]int{}
	for _, mask := range spaced(masks, voters) {
		for _, part := range nameParts(mask) {
			var partners []string
			for i, image := range byLikeness(mask, byPart[part.text]) {
				if i < patience && len(partners) < ballots && mayPair(image, mask) {
					partners = append(partners, image)
					votes[joining(image, mask, part)]++
				}
			}
			if len(partners) > 0 {
				break
			}
		}
	}
	weight := func(l layout) int {
		if asideWords.MatchString(strings.ToLower(l.masks + "\n" + l.images)) {
			return votes[l]
		}
		return 100 * votes[l]
	}
	return slices.SortedFunc(maps.Keys(votes), func(a, b layout) int {
		return cmp.Or(weight(b)-weight(a), labelScore(a.images)-labelScore(b.images), len(a.masks)-len(b.masks),
			cmp.Compare(a.masks, b.masks), cmp.Compare(a.images, b.images))
	})
}

// byLikeness sorts images by how many folders, at either end of the path, they share with the mask.
func byLikeness(mask string, images []string) []string {
	likeness := map[string]int{}
	own := path.Dir(mask) + "/"
	for _, image := range images {
		if other := path.Dir(image) + "/"; image != mask {
			likeness[image] = strings.Count(own[:sharedStart(own, other)], "/") + paths.SharedEnd(strings.Split(own, "/"), strings.Split(other, "/"))
		}
	}
	return slices.SortedFunc(maps.Keys(likeness), func(a, b string) int { return cmp.Or(likeness[b]-likeness[a], cmp.Compare(a, b)) })
}

func sharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// A namePart is whole words in a file's stem, with what stands around them.
type namePart struct{ before, text, after string }

var words = regexp.MustCompile(`[0-9]+|[\pL\pM]+`)

// nameParts lists what a file's name might share with its partner's, the
// longest first: the stem, the stem less some words at one end, and nothing.
func nameParts(name string) []namePart {
	base := paths.Composed(paths.Stem(path.Base(name)))
	parts := []namePart{{text: paths.Fold(base)}}
	for _, word := range words.FindAllStringIndex(base, -1) {
		if word[1] < len(base) {
			parts = append(parts, namePart{text: paths.Fold(base[:word[1]]), after: base[word[1]:]})
		}
		if word[0] > 0 {
			parts = append(parts, namePart{before: base[:word[0]], text: paths.Fold(base[word[0]:])})
		}
	}
	slices.SortStableFunc(parts, func(a, b namePart) int { return len(b.text) - len(a.text) })
	return append(parts, namePart{before: base})
}

func (p namePart) pattern() string {
	if p.text == "" {
		return p.before
	}
	return p.before + "*" + p.after
}

// joining is the layout in which all that two paths share is a wildcard.
func joining(image, mask string, inMask namePart) layout {
	parts := nameParts(image)
	inImage := parts[slices.IndexFunc(parts, func(p namePart) bool { return p.text == inMask.text })]
	if path.Dir(image) == path.Dir(mask) {
		return layout{"**/" + inImage.pattern(), "**/" + inMask.pattern()}
	}
	a, b := strings.Split(image, "/"), strings.Split(mask, "/")
	a, b = a[:len(a)-1], b[:len(b)-1]
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	shared := paths.SharedEnd(a, b)
	a, b = a[:len(a)-shared], b[:len(b)-shared]
	if len(a) == 1 && len(b) == 1 { // such as train_images and train_masks, or train and trainannot
		cut := len(a[0])
		if !strings.HasPrefix(b[0], a[0]) {
			cut = strings.LastIndexAny(a[0][:sharedStart(a[0], b[0])], "_- ")
		}
		if cut > 0 {
			a[0], b[0] = "*"+a[0][cut:], "*"+b[0][cut:]
		}
	}
	lead, trail := "**/", "**/"
	if len(a) == 0 || len(b) == 0 { // two **/ side by side could not be told apart
		if trail = strings.Repeat("*/", shared); shared > 0 {
			lead = strings.Repeat("*/", strings.Count(image, "/")-shared-len(a))
		}
	}
	return layout{path.Join(lead, path.Join(a...), trail, inImage.pattern()), path.Join(lead, path.Join(b...), trail, inMask.pattern())}
}
