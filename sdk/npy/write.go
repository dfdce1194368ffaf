package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/potts/potts/sdk/protocol/arena"
)

// Write writes row-major values as an array of that shape.
func Write[T Number](w io.Writer, shape []int, values []T) error {
	if want := (Header{Shape: shape}).Len(); want != len(values) {
		return fmt.Errorf("an array of shape %v has %d values, not %d", shape, want, len(values))
	}
	if err := WriteHeader[T](w, shape); err != nil {
		return err
	}
	return WriteValues(w, values)
}

// WriteHeader begins an array whose values follow in calls of [WriteValues].
func WriteHeader[T Number](w io.Writer, shape []int) error {
	var sides strings.Builder
	for _, side := range shape {
		fmt.Fprintf(&sides, "%d, ", side)
	}
	number := reflect.TypeFor[T]() // Go's names begin with NumPy's letters
	text := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%s), }", number.Name()[0], number.Size(), &sides)
	const before, alignment = len(Magic) + 4, 64
	text += strings.Repeat(" ", alignment-1-(before+len(text))%alignment) + "\n"
	header := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text)))
	_, err := w.Write(append(header, text...))
	return err
}

// WriteValues writes the next values of an array.
func WriteValues[T Number](w io.Writer, values []T) error {
	_, err := w.Write(arena.Bytes(values))
	return err
}
