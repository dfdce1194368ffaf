package discover

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// A layout is a pattern for images and one for their labels.
type layout struct{ images, masks string }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func isWord(token string) bool { return strings.IndexFunc(token, isWordRune) == 0 }

// isNumber reports whether a token is digits or a hash.
func isNumber(token string) bool { return strings.ContainsAny(token, "0123456789") }

// tokens cuts text into words, numbers, hashes and single separators: imagesTr/a1 is images, Tr, /, a, 1.
func tokens(text string) (all []string) {
	const shortestHash = 10
	for text != "" {
		first, size := utf8.DecodeRuneInString(text)
		run := text[:len(text)-len(strings.TrimLeftFunc(text, isWordRune))]
		switch {
		case run == "":
		case len(run) >= shortestHash && strings.Trim(run, "0123456789abcdef") == "":
			size = len(run)
		default:
			last := first
			for _, r := range run[size:] {
				if unicode.IsDigit(r) != unicode.IsDigit(last) || unicode.IsUpper(r) && unicode.IsLower(last) {
					break
				}
				last, size = r, size+utf8.RuneLen(r)
			}
			for _, words := range splitWords {
				if rest, ok := strings.CutPrefix(text[:size], words[0]); ok && rest != "" && labelWords.in(rest) {
					size = len(words[0]) // as in trainannot
				}
			}
		}
		all, text = append(all, text[:size]), text[size:]
	}
	return all
}

// folded is the same for tokens that differ only in case or in leading zeros.
func folded(token string) string { return paths.Unpadded(strings.ToLower(token)) }

// outline is a path without its numbers.
func outline(name string) string {
	return strings.Join(slices.DeleteFunc(tokens(paths.Stem(name)), isNumber), "") + strings.ToLower(paths.Ext(name))
}

// An index finds the files whose paths share the rarest words.
type index struct {
	names, outlines []string
	files           map[string][]int // that have each folded word
}

func newIndex(names []string) *index {
	x := &index{names: names, outlines: every.Map(names, outline), files: map[string][]int{}}
	for i, name := range names {
		for _, token := range tokens(paths.Composed(paths.Stem(name))) {
			word := folded(token)
			if files := x.files[word]; isWord(word) && (files == nil || files[len(files)-1] != i) {
				x.files[word] = append(files, i)
			}
		}
	}
	return x
}

// rarity is a word's inverse document frequency, and 0 for a separator.
func (x *index) rarity(token string) float64 {
	if files := x.files[folded(token)]; files != nil {
		return math.Log(float64(len(x.names)+1) / float64(len(files)))
	}
	return 0
}

// partners are the files that are most like one, apart from those that differ from it only in their numbers.
func (x *index) partners(name string) (partners []string) {
	const most, fewFiles = 24, 12
	likeness := make([]float64, len(x.names))
	words := every.Map(tokens(paths.Composed(paths.Stem(name))), folded)
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		rarity := x.rarity(word)
		for _, file := range x.files[word] {
			likeness[file] += rarity
		}
	}
	own, best := outline(name), 0.0
	for file := range likeness {
		if x.outlines[file] == own {
			likeness[file] = -1
		}
		best = max(best, likeness[file])
	}
	var near []int
	for file, like := range likeness {
		if like > best/2 || like >= 0 && len(x.names) <= fewFiles {
			near = append(near, file)
		}
	}
	slices.SortStableFunc(near, func(a, b int) int { return cmp.Compare(likeness[b], likeness[a]) })
	taken := map[string]int{}
	for _, file := range near {
		taken[x.outlines[file]]++
		if taken[x.outlines[file]] <= 2 && len(partners) < most {
			partners = append(partners, x.names[file])
		}
	}
	return partners
}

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
