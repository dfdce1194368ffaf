package discover

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/annotation"
)

var classWords = regexp.MustCompile(`(?i)[ck]las|cover|lulc|^lc|categor|type|label|crop|code|habitat|species|use$`)

// valuesOf counts the features that have each value of a field.
func valuesOf(l *annotation.Layer, field string) map[string]int {
	counts := map[string]int{}
	for _, f := range l.Features {
		counts[f.Values[field]]++
	}
	delete(counts, "")
	return counts
}

func areWholeNumbers(values map[string]int) bool {
	return all(slices.Collect(maps.Keys(values)), func(text string) bool { _, err := strconv.ParseUint(text, 10, 16); return err == nil })
}

// classField is the attribute that looks most like a class: by its name, by values that repeat, and by having names and not numbers.
func classField(l *annotation.Layer) (best string) {
	var most []int
	usual, _ := l.Field("")
	for _, field := range l.Fields {
		values := valuesOf(l, field)
		named, repeats := classWords.MatchString(field), slices.Max(append(slices.Collect(maps.Values(values)), 0)) > 1
		measures := slices.ContainsFunc(slices.Collect(maps.Keys(values)), func(text string) bool {
			_, err := strconv.ParseFloat(text, 64)
			return err == nil && strings.Contains(text, ".")
		})
		if len(values) < 2 || len(values) > dataset.MaxClasses || !named && (measures || !repeats && field != usual) {
			continue
		}
		if merits := []int{oneIf(named), oneIf(repeats), oneIf(field == usual), oneIf(!areWholeNumbers(values)), -len(values)}; slices.Compare(merits, most) > 0 {
			best, most = field, merits
		}
	}
	return best
}

// A twin is two attributes that say nearly the same: one by a name, and one by a number.
type twin struct {
	names, numbers string
	numberOf       map[string]string // the one that most features of a name have
	exceptions     int               // the features that have another
}

// findTwin looks for the attribute that gives a field's names numbers, or its numbers names.
func findTwin(l *annotation.Layer, field string) (best twin, found bool) {
	const mostExceptions = 0.1 // of the features; any more and the two mean different things
	own := valuesOf(l, field)
	for _, other := range l.Fields {
		values, t := valuesOf(l, other), twin{names: field, numbers: other, numberOf: map[string]string{}}
		if len(values) != len(own) || areWholeNumbers(values) == areWholeNumbers(own) || other == "fid" {
			continue
		}
		if areWholeNumbers(own) {
			t.names, t.numbers = other, field
		}
		pairs := map[[2]string]int{}
		for _, f := range l.Features {
			pairs[[2]string{f.Values[t.names], f.Values[t.numbers]}]++
		}
		taken := map[string]bool{}
		for _, pair := range slices.SortedFunc(maps.Keys(pairs), func(a, b [2]string) int { return cmp.Or(pairs[b]-pairs[a], slices.Compare(a[:], b[:])) }) {
			switch name, number := pair[0], pair[1]; {
			case name == "" && number == "":
			case name == "" || number == "" || t.numberOf[name] != "" || taken[number]:
				t.exceptions += pairs[pair]
			default:
				t.numberOf[name], taken[number] = number, true
			}
		}
		if len(t.numberOf) == len(own) && float64(t.exceptions) <= mostExceptions*float64(len(l.Features)) && (!found || t.exceptions < best.exceptions) {
			best, found = t, true
		}
	}
	return best, found
}
