package problem

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/protocol/arena"
)

// An array is one of a grid's, in a file or in memory.
type array struct {
	name string
	npy.Header
	open func() (io.Reader, error) // at the first value
}

// arrayIn describes values that are in memory.
func arrayIn[T npy.Number](name string, values []T, shape ...int) (array, error) {
	a := array{name: name, Header: npy.Header{Type: npy.Type{Kind: npy.Int, Size: arena.SizeOf[T]()}, Shape: shape}}
	switch zero := reflect.ValueOf(T(0)); {
	case zero.CanFloat():
		a.Kind = npy.Float
	case zero.CanUint():
		a.Kind = npy.Uint
	}
	if len(values) != a.Len() {
		return a, fmt.Errorf("%s has %d values, but its shape %v needs %d", name, len(values), shape, a.Len())
	}
	a.open = func() (io.Reader, error) { return bytes.NewReader(arena.Bytes(values)), nil }
	return a, nil
}

// costs reads the array as tables of some length, each less its least cost. With a length of 0, it reads them as they are.
func (a array) costs(tableLength int) costs {
	const wideBytes = 8
	switch {
	case a.Size < wideBytes || a.Kind == npy.Float:
		return costs{a.Len(), partsOf[float64](a, tableLength)}
	case a.Kind == npy.Uint:
		return costs{a.Len(), partsOf[uint64](a, tableLength)}
	}
	return costs{a.Len(), partsOf[int64](a, tableLength)}
}

func partsOf[T wide](a array, tableLength int) iter.Seq[part] {
	length := partSize - partSize%max(tableLength, 1)
	return func(yield func(part) bool) {
		converted, first := make([]float64, length), 0
		for values, err := range runsOf[T](a, length) {
			p := part{values: converted[:len(values)], err: err}
			for i, value := range values {
				p.values[i] = float64(value)
				if !isCost(p.values[i]) && p.err == nil {
					p.err = fmt.Errorf("%s%v is %v; %s", a.name, a.index(first+i), value, costRule)
				}
			}
			for at := 0; tableLength > 0 && at < len(values); at += tableLength {
				p.offset += lower(p.values[at:], values[at:at+tableLength])
			}
			if !yield(p) || p.err != nil {
				return
			}
			first += len(values)
		}
	}
}

// runsOf yields an array's values row by row, at most length of them at a time.
func runsOf[T npy.Number](a array, length int) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		if a.Fortran {
			whole, err := readWhole[T](a)
			if err != nil {
				yield(nil, err)
				return
			}
			for run := range slices.Chunk(whole, length) {
				if !yield(run, nil) {
					return
				}
			}
			return
		}
		stored, err := a.open()
		values, raw := make([]T, length), make([]byte, length*a.Size)
		for left := a.Len(); left > 0 && err == nil; left -= length {
			run := values[:min(left, length)]
			_, err = io.ReadFull(stored, raw[:len(run)*a.Size])
			if err != nil {
				break
			}
			npy.Convert(run, raw, a.Type)
			if !yield(run, nil) {
				return
			}
		}
		err = a.finish(stored, err)
		if err != nil {
			yield(nil, err)
		}
	}
}

func readWhole[T npy.Number](a array) (values []T, err error) {
	stored, err := a.open()
	if err == nil {
		values, err = npy.ReadValues[T](stored, a.Header)
	}
	return values, a.finish(stored, err)
}

// finish names the array in an error from reading it. Without one, it reads on to the end, where a file's checksum is tested.
func (a array) finish(stored io.Reader, err error) error {
	if err == nil {
		_, err = io.ReadFull(stored, make([]byte, 1))
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil:
			err = fmt.Errorf("it has more values than its shape %v", a.Shape)
		}
	}
	return fmt.Errorf("%s is damaged: %w", a.name, err)
}

// readingBytes is the memory that reading the array takes. One that is stored column by
// column is read whole and then turned, perhaps twice before the collector frees the first.
func (a array) readingBytes() int {
	const bytesPerValue = 40
	if !a.Fortran {
		return 0
	}
	return bytesPerValue * a.Len()
}

// index is the position of the i-th value along each axis.
func (a array) index(i int) []int {
	index := make([]int, len(a.Shape))
	for axis, length := range slices.Backward(a.Shape) {
		index[axis], i = i%length, i/length
	}
	return index
}
