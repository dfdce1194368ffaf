// Package npy reads and writes NumPy's .npy files of numbers.
//
// Reading converts any boolean, integer or float type, in either byte order and
// either element order, to a row-major slice of the type that the caller asks
// for. Arrays of objects, which NumPy would unpickle, are refused.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Magic begins every .npy file.
const Magic = "\x93NUMPY"

// MaxValues is the most values that an array may have.
const MaxValues = 1 << 34

// A Kind is a family of number types.
type Kind byte

// The kinds, under NumPy's letters for them.
const (
	Bool  Kind = 'b'
	Int   Kind = 'i'
	Uint  Kind = 'u'
	Float Kind = 'f'
)

// A Type says how a number is stored.
type Type struct {
	Kind      Kind
	Size      int // in bytes
	BigEndian bool
}

// Valid reports whether numbers of the type can be read.
func (t Type) Valid() bool {
	sizes := map[Kind][]int{Bool: {1}, Int: {1, 2, 4, 8}, Uint: {1, 2, 4, 8}, Float: {2, 4, 8}}
	return slices.Contains(sizes[t.Kind], t.Size)
}

// A Header describes an array.
type Header struct {
	Type
	Shape   []int
	Fortran bool // the first index varies fastest in the file
}

// Len is the number of values.
func (h Header) Len() int {
	n := 1
	for _, side := range h.Shape {
		n *= side
	}
	return n
}

var (
	typeField  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([biuf])(\d)['"]`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)

	errTruncated = errors.New("the .npy data is cut short")
	errHeader    = errors.New("the .npy header is damaged")
)

// ReadHeader reads up to the first value.
func ReadHeader(r io.Reader) (Header, error) {
	var start [len(Magic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil || string(start[:len(Magic)]) != Magic {
		return Header{}, errors.New("not a .npy file")
	}
	var length [4]byte
	lengthBytes := len(length)
	switch version := start[len(Magic)]; version {
	case 1:
		lengthBytes = 2
	case 2, 3:
	default:
		return Header{}, fmt.Errorf("version %d of .npy is not supported", version)
	}
	if err := readFull(r, length[:lengthBytes]); err != nil {
		return Header{}, err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size >= 1<<16 {
		return Header{}, errHeader
	}
	text := make([]byte, size)
	if err := readFull(r, text); err != nil {
		return Header{}, err
	}
	return parseHeader(string(text))
}

func parseHeader(text string) (Header, error) {
	kind, order, shape := typeField.FindStringSubmatch(text), orderField.FindStringSubmatch(text), shapeField.FindStringSubmatch(text)
	if order == nil || shape == nil {
		return Header{}, errHeader
	}
	h := Header{Fortran: order[1] == "True"}
	if kind != nil {
		h.Type = Type{Kind(kind[2][0]), int(kind[3][0] - '0'), kind[1] == ">"}
	}
	if !h.Valid() {
		return Header{}, errors.New("the array does not hold plain numbers; save it with a boolean, integer or float dtype")
	}
	values := 1
	for field := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		side, err := strconv.Atoi(field)
		if err != nil || side > MaxValues/values {
			return Header{}, fmt.Errorf("an array of shape (%s) is past the limit of %d values", shape[1], MaxValues)
		}
		h.Shape, values = append(h.Shape, side), values*max(side, 1)
	}
	return h, nil
}

func readFull(r io.Reader, into []byte) error {
	_, err := io.ReadFull(r, into)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return err
}
