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

// An Array is one of a grid's, in a file or in memory. The zero Array is one that is not given.
type Array struct {
	name   string
	header npy.Header
	length int                       // of the values, which should be as many as the shape says
	open   func() (io.Reader, error) // at the first value
	// inMemory, unless it is nil, gives the values from one place up to another as tables of some width.
	inMemory func(from, to, width int) run
}

// ArrayOf describes values in memory, whose last axis varies fastest. With no shape, it is one number.
func ArrayOf[T npy.Number](values []T, shape ...int) Array {
	header := npy.Header{Type: npy.Type{Kind: npy.Int, Size: arena.SizeOf[T]()}, Shape: slices.Clone(shape)}
	switch zero := reflect.ValueOf(T(0)); {
	case zero.CanFloat():
		header.Kind = npy.Float
	case zero.CanUint():
		header.Kind = npy.Uint
	}
	return Array{
		header: header, length: len(values),
		open:     func() (io.Reader, error) { return bytes.NewReader(arena.Bytes(values)), nil },
		inMemory: func(from, to, width int) run { return tables[T]{values[from:to], width} },
	}
}

func (a Array) given() bool { return a.open != nil }

func (a Array) checkLength() error {
	if a.given() && a.length != a.header.Len() {
		return fmt.Errorf("%s has %d values, but its shape %v needs %d", a.name, a.length, a.header.Shape, a.header.Len())
	}
	return nil
}

// allCosts reads a small array whole, and returns nil for one that is not given.
func (a Array) allCosts() (all []float64, err error) {
	if err := a.checkLength(); err != nil || !a.given() {
		return nil, err
	}
	for p := range a.costs(0).parts {
		if p.err != nil {
			return nil, p.err
		}
		for i := range p.length() {
			if !isCost(p.at(i)) {
				return nil, p.refuse(i)
			}
			all = append(all, p.at(i))
		}
	}
	return all, nil
}

// costs reads the array as [tables] of some width.
func (a Array) costs(width int) costs {
	const wideBytes = 8
	length := max(partSize-partSize%max(width, 1), width)
	c := costs{count: a.header.Len(), streamed: a.inMemory == nil}
	switch {
	case a.inMemory != nil:
		c.parts = func(yield func(part) bool) {
			for first := 0; first < c.count; first += length {
				if !yield(part{run: a.inMemory(first, min(first+length, c.count), width), array: &a, first: first}) {
					return
				}
			}
		}
	case a.header.Size < wideBytes || a.header.Kind == npy.Float:
		c.parts = streamedParts[float64](a, length, width)
	case a.header.Kind == npy.Uint:
		c.parts = streamedParts[uint64](a, length, width)
	default:
		c.parts = streamedParts[int64](a, length, width)
	}
	return c
}

func streamedParts[T npy.Number](a Array, length, width int) iter.Seq[part] {
	return func(yield func(part) bool) {
		first := 0
		for values, err := range runsOf[T](a, length) {
			if !yield(part{run: tables[T]{values, width}, array: &a, first: first, err: err}) {
				return
			}
			first += len(values)
		}
	}
}

// runsOf yields an array's values row by row, at most length of them at a time.
func runsOf[T npy.Number](a Array, length int) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		if a.header.Fortran {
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
		room := min(length, a.header.Len())
		values, raw := make([]T, room), make([]byte, room*a.header.Size)
		for left := a.header.Len(); left > 0 && err == nil; left -= length {
			run := values[:min(left, length)]
			_, err = io.ReadFull(stored, raw[:len(run)*a.header.Size])
			if err != nil {
				break
			}
			npy.Convert(run, raw, a.header.Type)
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

func readWhole[T npy.Number](a Array) (values []T, err error) {
	stored, err := a.open()
	if err == nil {
		values, err = npy.ReadValues[T](stored, a.header)
	}
	return values, a.finish(stored, err)
}

// finish names the array in an error from reading it. Without one, it reads on to the end, where a file's checksum is tested.
func (a Array) finish(stored io.Reader, err error) error {
	if err == nil {
		_, err = io.ReadFull(stored, make([]byte, 1))
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil:
			err = fmt.Errorf("it has more values than its shape %v", a.header.Shape)
		}
	}
	return fmt.Errorf("%s is damaged: %w", a.name, err)
}

// readingBytes is the memory that reading the array takes. One that is stored column by
// column is read whole and then turned, perhaps twice before the collector frees the first.
func (a Array) readingBytes() int {
	const bytesPerValue = 40
	if !a.header.Fortran {
		return 0
	}
	return bytesPerValue * a.header.Len()
}

// index is the position of the i-th value along each axis.
func (a Array) index(i int) []int {
	index := make([]int, len(a.header.Shape))
	for axis, length := range slices.Backward(a.header.Shape) {
		index[axis], i = i%length, i/length
	}
	return index
}
