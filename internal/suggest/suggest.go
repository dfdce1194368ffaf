// Package suggest finds what a user probably meant to type.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint ends an error message about an unknown word. It is `did you mean "x"?`
// if one choice is close to the word, and otherwise lists the choices.
func Hint(word string, choices []string) string {
	if len(choices) == 0 {
		return "there are none to choose from"
	}
	if nearest, ok := Nearest(word, choices); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "choose from " + strings.Join(slices.Compact(slices.Sorted(slices.Values(choices))), ", ")
}

// Nearest returns the choice that the word could be a mistyping of, if there is one.
func Nearest(word string, choices []string) (string, bool) {
	nearest, least := "", max(2, len(word)/3)+1
	for _, choice := range slices.Sorted(slices.Values(choices)) {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
		if distance < least && distance < len(choice) {
			nearest, least = choice, distance
		}
	}
	return nearest, nearest != ""
}
