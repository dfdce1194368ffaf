package problem

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// words reads a text word by word, leaving out comments from # to the end of a
// line. Its first failure is kept in err, and from then on it returns zeros.
type words struct {
	text *bufio.Reader
	line int
	word []byte
	err  error
}

const longestWord = 1000

func newWords(r io.Reader) *words {
	// A byte-order mark is dropped, and selects UTF-16 if it is one of those.
	return &words{text: bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop))), line: 1}
}

func (w *words) fail(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf("line %d: %s", w.line, fmt.Sprintf(format, args...))
	}
}

// more moves to the next word, and reports whether there is one.
func (w *words) more() bool {
	w.word = w.word[:0]
	for comment := false; w.err == nil; {
		char, err := w.text.ReadByte()
		switch {
		case err == io.EOF:
			return len(w.word) > 0
		case err != nil:
			w.err = err
		case (char <= ' ' || char == '#') && len(w.word) > 0:
			w.err = w.text.UnreadByte()
			return true
		case char == '\n':
			w.line, comment = w.line+1, false
		case char == '\r':
			comment = false
		case char == '#':
			comment = true
		case char <= ' ' || comment:
		case len(w.word) == longestWord:
			return true // and it is no number
		default:
			w.word = append(w.word, char)
		}
	}
	return false
}

func (w *words) next(what string) bool {
	if !w.more() {
		w.fail("the file ends where %s should be", what)
	}
	if len(w.word) == longestWord {
		w.fail("%s cannot be a word of %d characters or more", what, longestWord)
	}
	return w.err == nil
}

// count reads a whole number in [low, high].
func (w *words) count(what string, low, high int) int {
	if !w.next(what) {
		return 0
	}
	return w.whole(what, low, high)
}

// whole is [words.count] for the word that has just been read.
func (w *words) whole(what string, low, high int) int {
	number, err := strconv.ParseFloat(string(w.word), 64) // some writers print 2 as 2.0
	if err != nil || len(w.word) == longestWord || number != math.Trunc(number) || number < float64(low) || number > float64(high) {
		w.fail("%s must be a whole number from %d to %d, not %.40q", what, low, high, w.word)
		return 0
	}
	return int(number)
}

// cost reads a factor's value, and returns minus its logarithm.
func (w *words) cost() float64 {
	if !w.next("a factor's value") {
		return 0
	}
	const leastNormal = 0x1p-1022
	value, err := strconv.ParseFloat(string(w.word), 64)
	var exponent int
	// 1e-400 is too small for a float64, but is not zero, and its logarithm is quite ordinary.
	if errors.Is(err, strconv.ErrRange) || err == nil && value < leastNormal {
		if digits, power, found := strings.Cut(strings.ToLower(string(w.word)), "e"); found {
			exponent, err = strconv.Atoi(power)
			if err == nil {
				value, err = strconv.ParseFloat(digits, 64)
			}
		}
	}
	switch {
	case err != nil || math.IsNaN(value) || math.IsInf(value, 1):
		w.fail("a factor's value must be a finite number, not %.40q", w.word)
	case value < 0:
		w.fail("a factor's value cannot be negative, as %.40s is; if the file holds logarithms or costs, convert them to exp(−cost)", w.word)
	default:
		return -math.Log(value) - float64(exponent)*math.Ln10
	}
	return 0
}
