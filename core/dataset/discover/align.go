package discover

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// A layout is a pattern for images and one for their labels.
type layout struct{ images, masks string }

var folderStars = regexp.MustCompile(`(^|/)(\*/)+`)

// layouts generalise from an image and its labels to all such pairs. What the two paths share becomes *. Of the rest,
// what is likely to vary from pair to pair becomes {any}. The second layout takes folders of any depth, and the third only these two.
func (x *index) layouts(image, mask string) []layout {
	l, ok := x.generalise(image, mask)
	if !ok {
		return nil
	}
	names, _ := x.generalise(path.Base(image), path.Base(mask))
	return []layout{
		l, {folderStars.ReplaceAllString(l.images, "$1**/"), folderStars.ReplaceAllString(l.masks, "$1**/")},
		{path.Join(path.Dir(image), names.images), path.Join(path.Dir(mask), names.masks)},
	}
}

// generalise fails for files that are named after different splits.
func (x *index) generalise(image, mask string) (l layout, ok bool) {
	const nearlyAll = 0.9
	// With a slash at each end, every name lies between two.
	a, b := tokens("/"+paths.Composed(paths.Stem(image))+"/"), tokens("/"+paths.Composed(paths.Stem(mask))+"/")
	weights := every.Map(a, x.rarity)
	for i, token := range a {
		if slices.Contains(a[i:len(a)-1], "/") && float64(len(x.files[folded(token)])) >= nearlyAll*float64(len(x.names)) {
			weights[i] = 0 // a word that nearly all folders have does not vary
		} else if labelWords.in(token) {
			weights[i] = 0 // it must stay in the pattern, to be weighed
		}
	}
	shared := map[string]bool{}
	a, b = align(a, b, weights, shared)
	splitA, splitB := splitOfFolder(strings.Join(a, "")), splitOfFolder(strings.Join(b, ""))
	spell := func(all []string) string {
		for i, token := range all {
			if isNumber(token) || shared[token] || splitOfWord(token) >= 0 {
				all[i] = paths.Any
			}
		}
		return strings.Join(slices.CompactFunc(all[1:len(all)-1], func(a, b string) bool { return a == b && a == paths.Any }), "")
	}
	l = layout{spell(a) + ".*", spell(b) + ".*"}
	if l.images == l.masks || annotation.IsFileName(mask) {
		l.masks = paths.Stem(l.masks) + strings.ToLower(paths.Ext(mask))
	}
	return l, splitA == splitB || min(splitA, splitB) < 0
}

// align puts a star for the heaviest stretch of a name that both paths have, and goes on to its left and right.
func align(a, b []string, weights []float64, shared map[string]bool) (starredA, starredB []string) {
	const sameDepth = 1e-6 // settles ties
	depth := func(rest []string) int { return strings.Count(strings.Join(rest, ""), "/") }
	var (
		best             float64
		atA, atB, length int
	)
	foldedA, foldedB := forAligning(a), forAligning(b)
	for i := range a {
		for j := range b {
			n, weight := 0, 0.0
			for ; i+n < len(a) && j+n < len(b) && a[i+n] != "/" && foldedA[i+n] == foldedB[j+n]; n++ {
				weight += weights[i+n]
			}
			if weight > 0 && depth(a[i:]) == depth(b[j:]) {
				weight += sameDepth
			}
			if weight > best {
				best, atA, atB, length = weight, i, j, n
			}
		}
	}
	if length == 0 {
		return slices.Clone(a), slices.Clone(b)
	}
	// A separator at either end stays as it is, unless a name ends there.
	isEdge := func(all []string, at int) bool { return at >= 0 && at < len(all) && all[at] == "/" }
	for !isEdge(a, atA-1) && !isEdge(b, atB-1) && !isWord(a[atA]) {
		atA, atB, length = atA+1, atB+1, length-1
	}
	for !isEdge(a, atA+length) && !isEdge(b, atB+length) && !isWord(a[atA+length-1]) {
		length--
	}
	for _, token := range a[atA : atA+length] {
		shared[token] = isWord(token) && !labelWords.in(token)
	}
	leftA, leftB := align(a[:atA], b[:atB], weights[:atA], shared)
	rightA, rightB := align(a[atA+length:], b[atB+length:], weights[atA+length:], shared)
	return slices.Concat(leftA, []string{"*"}, rightA), slices.Concat(leftB, []string{"*"}, rightB)
}

// forAligning folds tokens. The word for a channel takes in its number, so that it stays in the pattern where the numbers differ.
func forAligning(all []string) []string {
	words := every.Map(all, folded)
	for i := 1; i < len(all); i++ {
		if isNumber(all[i]) && beforeChannel.MatchString(all[i-1]) {
			words[i-1] += words[i]
		}
	}
	return words
}

// differences returns what each pattern has where they first differ, and a pattern
// that takes the files of them all. Both are empty unless their folders and stars are alike.
func differences(patterns []string) (own []string, union string) {
	frame := starsAndSlashes.FindAllString(paths.Stem(patterns[0]), -1)
	if slices.ContainsFunc(patterns, func(p string) bool { return !slices.Equal(starsAndSlashes.FindAllString(paths.Stem(p), -1), frame) }) {
		return nil, ""
	}
	frame = append(frame, paths.Ext(patterns[0]))
	for i, after := range frame {
		texts := every.Map(patterns, func(p string) []string {
			return tokens(strings.ReplaceAll(starsAndSlashes.Split(paths.Stem(p), -1)[i], paths.Any, "?"))
		})
		start, end := len(texts[0]), len(texts[0])
		for _, text := range texts {
			start = min(start, sharedStart(texts[0], text))
		}
		for _, text := range texts {
			end = min(end, paths.SharedEnd(texts[0][start:], text[start:]))
		}
		middles := every.Map(texts, func(text []string) string { return strings.Join(text[start:len(text)-end], "") })
		union += strings.Join(texts[0][:start], "")
		if strings.Join(middles, "") != "" {
			union += "?"
			if own == nil {
				own = every.Map(middles, func(middle string) string { return strings.Trim(strings.ReplaceAll(middle, "?", ""), "_-. ") })
			}
		}
		union += strings.Join(texts[0][len(texts[0])-end:], "") + after
	}
	return own, strings.ReplaceAll(union, "?", paths.Any)
}

var starsAndSlashes = regexp.MustCompile(`\*+|/`)

func sharedStart(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
