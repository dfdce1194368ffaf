package discover

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/potts/potts/core/dataset/internal/paths"
)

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
