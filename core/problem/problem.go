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
