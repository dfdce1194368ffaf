// Package problem reads energies from files, and has a solver plugin minimise them.
//
// It reads UAI models and Potts grids saved by NumPy. Solvers take float32
// costs, so a [File] also keeps the costs as they were written, and every energy
// that it reports comes from those.
package problem

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/npy"
)

// The limits on one file.
const (
	MaxNodes  = 1 << 27
	MaxStates = 1 << 12 // of one node
	MaxCosts  = 1 << 29 // on the nodes, and again on the edges
)

// A File is a problem as it was read.
type File struct {
	*energy.Graph       // a grid's Edges are not yet listed
	Shape         []int // of its labels: rows and columns, or the number of variables

	unary, pair costs
	pairForm    energy.Form
	constant    float64   // the energy of factors over no variable
	perNat      float64   // how many of the file's units make a nat
	image       []float32 // a grid's, with one or more values a node; may be nil
}

// Read reads a .uai or .npz file, which it tells apart by content. A .uai file may be gzipped.
func Read(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	f, err := decode(file, info.Size(), MaxCosts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

type source interface {
	io.Reader
	io.ReaderAt
}

func decode(r source, size int64, maxCosts int) (f *File, err error) {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(len(npy.Magic)) // a failure shows again in reading
	switch {
	case bytes.HasPrefix(magic, []byte("PK")):
		f, err = readGrid(r, size, maxCosts)
	case string(magic) == npy.Magic:
		err = errors.New("it is a single array; " + gridRecipe)
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		var unzipped io.Reader
		if unzipped, err = gzip.NewReader(buffered); err == nil {
			f, err = readUAI(unzipped, maxCosts)
		}
	default:
		f, err = readUAI(buffered, maxCosts)
	}
	if err != nil {
		return nil, err
	}
	if largest := max(f.unary.largest, f.pair.largest); largest > 0 && largest < tiniest {
		return nil, fmt.Errorf("no two costs differ by more than %.3g, which is too little for float32; multiply them all by a large number", largest)
	}
	return f, nil
}

// tiniest is the least that the greatest cost may be, for those far below it to keep their precision.
const tiniest = 1e-25

// Energy is the energy of a state for each node, by the file's own costs.
func (f *File) Energy(states []int32) float64 {
	sum := f.constant + f.unary.offset + f.pair.offset
	var above float64
	for node, state := range states {
		above += f.unary.at(f.Offset(node) + int(state))
	}
	table := 0
	for i, e := range f.edges() {
		a, b := int(states[e.From]), int(states[e.To])
		if f.pairForm == energy.EdgeTables {
			cols := f.States(int(e.To))
			above += f.pair.at(table + a*cols + b)
			table += f.States(int(e.From)) * cols
		} else if a != b {
			above += f.pair.at(i)
		}
	}
	return sum + above
}

func (f *File) edges() []energy.Edge {
	if f.Cell != 0 && f.Edges == nil {
		return energy.GridEdges(make([]energy.Edge, 0, len(f.pair.rounded)), f.Width, f.Height, f.Neighbours)
	}
	return f.Edges
}

// costs are the values of one term, less an offset that every labelling pays.
type costs struct {
	rounded []float32
	exact   []float64 // nil if rounding changed nothing
	offset  float64
	largest float64 // the greatest finite magnitude
}

func newCosts(exact []float64, offset float64) costs {
	c := costs{rounded: make([]float32, len(exact)), offset: offset}
	for i, cost := range exact {
		c.rounded[i] = float32(cost)
		if size := math.Abs(cost); size > c.largest && size <= math.MaxFloat64 {
			c.largest = size
		}
		if math.Abs(cost) > math.MaxFloat32 && !math.IsInf(cost, 0) {
			c.rounded[i] = float32(math.Copysign(math.MaxFloat32, cost))
		}
		if float64(c.rounded[i]) != cost {
			c.exact = exact
		}
	}
	return c
}

func (c *costs) at(i int) float64 {
	if c.exact != nil {
		return c.exact[i]
	}
	return float64(c.rounded[i])
}

// remainders are what rounding took from each cost, or nil if it took nothing.
func (c *costs) remainders() []float32 {
	if c.exact == nil {
		return nil
	}
	remainders := make([]float32, len(c.exact))
	for i, cost := range c.exact {
		if math.Abs(cost) < math.MaxFloat32 {
			remainders[i] = float32(cost - float64(c.rounded[i]))
		}
	}
	return remainders
}

type number interface{ int64 | uint64 | float64 }

// lower writes a table less its least cost, and returns that. Solvers need only
// the differences, which float32 may hold when it cannot hold the costs.
func lower[T number](differences []float64, table []T) float64 {
	least := table[0]
	for _, cost := range table {
		if cost < least {
			least = cost
		}
	}
	if math.IsInf(float64(least), 1) {
		least = 0
	}
	for i, cost := range table {
		if differences[i] = float64(cost - least); differences[i] < 0 { // integers wrapped round
			differences[i] = float64(cost) - float64(least)
		}
	}
	return float64(least)
}
