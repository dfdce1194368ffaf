package problem

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

const gridRecipe = "save a grid with numpy.savez(path, unary=..., right=..., down=...)"

// gridUnits is how many units of a grid file's costs make a nat.
const gridUnits = 100

// readGrid reads a 4-neighbour Potts grid: the arrays unary (H×W×labels), right
// (H×W−1) and down (H−1×W), and perhaps image. All shapes are checked before any values are read.
func readGrid(r io.ReaderAt, size int64, maxCosts int) (*File, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("it is damaged or cut short: %w", err)
	}
	unary, errUnary := openArray(archive, "unary")
	right, errRight := openArray(archive, "right")
	down, errDown := openArray(archive, "down")
	if err := cmp.Or(errUnary, errRight, errDown); err != nil {
		return nil, err
	}
	if len(unary.Shape) != 3 || unary.Len() == 0 {
		return nil, fmt.Errorf("unary has the shape %v; it must be height × width × labels, none of them 0", unary.Shape)
	}
	rows, cols, labels := unary.Shape[0], unary.Shape[1], unary.Shape[2]
	if err := cmp.Or(right.expect(unary, rows, cols-1), down.expect(unary, rows-1, cols)); err != nil {
		return nil, err
	}
	if rows*cols > MaxNodes || labels > MaxStates || unary.Len() > maxCosts {
		return nil, fmt.Errorf("unary has the shape %v, past the limits of %d nodes, %d labels and %d costs; cut the grid into pieces",
			unary.Shape, MaxNodes, MaxStates, maxCosts)
	}

	f := &File{Shape: []int{rows, cols}, pairForm: energy.EdgeWeights, perNat: gridUnits}
	f.Graph = &energy.Graph{Frame: raster.WholeFrame(cols, rows), Nodes: rows * cols, Classes: labels, Cell: 1, Neighbours: 4}
	if f.unary, err = unary.nodeCosts(); err != nil {
		return nil, err
	}
	across, errRight := readCosts[float64](right)
	along, errDown := readCosts[float64](down)
	if err := cmp.Or(errRight, errDown); err != nil {
		return nil, err
	}
	f.pair = newCosts(slices.Concat(across, along), 0)
	f.image = readImage(archive, rows, cols)
	return f, nil
}

// An array is a member of an .npz file, read as far as its first value.
type array struct {
	name string
	npy.Header
	values io.Reader
}

func openArray(archive *zip.Reader, name string) (array, error) {
	var names []string
	for _, member := range archive.File {
		if names = append(names, strings.TrimSuffix(member.Name, ".npy")); names[len(names)-1] != name {
			continue
		}
		values, err := member.Open() // closing it would only return a buffer to a pool
		if err != nil {
			return array{}, fmt.Errorf("%s: %w", name, err)
		}
		header, err := npy.ReadHeader(values)
		if err != nil {
			return array{}, fmt.Errorf("%s: %w", name, err)
		}
		return array{name, header, values}, nil
	}
	return array{}, fmt.Errorf("it has no array named %s, only %.40q; %s", name, names[:min(len(names), 10)], gridRecipe)
}

func (a array) expect(unary array, shape ...int) error {
	if !slices.Equal(a.Shape, shape) {
		return fmt.Errorf("%s has the shape %v, but unary has %v (height, width, labels), so it must have %v", a.name, a.Shape, unary.Shape, shape)
	}
	return nil
}

// readValues reads on to the member's end, where its checksum is tested.
func readValues[T npy.Number](a array) ([]T, error) {
	values, err := npy.ReadValues[T](a.values, a.Header)
	if err == nil {
		if _, err = io.ReadFull(a.values, make([]byte, 1)); errors.Is(err, io.EOF) {
			return values, nil
		}
	}
	if err == nil {
		return nil, fmt.Errorf("%s is damaged: it has more values than its shape %v", a.name, a.Shape)
	}
	return nil, fmt.Errorf("%s is damaged: %w", a.name, err)
}

func readCosts[T number](a array) ([]T, error) {
	values, err := readValues[T](a)
	for i, cost := range values {
		if !(float64(cost) >= -math.MaxFloat64) {
			return nil, fmt.Errorf("%s%v is %v; a cost must be a number, or +inf to forbid a choice", a.name, a.index(i), cost)
		}
	}
	return values, err
}

// index is the position of the i-th value along each axis.
func (a array) index(i int) []int {
	index := make([]int, len(a.Shape))
	for axis, length := range slices.Backward(a.Shape) {
		index[axis], i = i%length, i/length
	}
	return index
}

func (a array) nodeCosts() (costs, error) {
	switch {
	case a.Kind == npy.Float:
		return lowered[float64](a)
	case a.Size <= 2: // float32 holds them as they are
		values, err := readValues[float32](a)
		return costs{rounded: values, largest: math.MaxUint16}, err
	case a.Kind == npy.Uint:
		return lowered[uint64](a)
	default:
		return lowered[int64](a)
	}
}

func lowered[T number](a array) (costs, error) {
	values, err := readCosts[T](a)
	if err != nil {
		return costs{}, err
	}
	differences, labels, offset := make([]float64, len(values)), a.Shape[2], 0.0
	for at := 0; at < len(values); at += labels {
		offset += lower(differences[at:], values[at:at+labels])
	}
	return newCosts(differences, offset), nil
}

// readImage returns nil unless there is a sound grey or colour image of the grid's size.
// Few solves need one, so the others are not refused for what else a file holds.
func readImage(archive *zip.Reader, rows, cols int) []float32 {
	image, err := openArray(archive, "image")
	fits := func(shape ...int) bool { return slices.Equal(image.Shape, shape) }
	if err != nil || !fits(rows, cols) && !fits(rows, cols, 1) && !fits(rows, cols, 3) {
		return nil
	}
	values, _ := readValues[float32](image)
	return values
}
