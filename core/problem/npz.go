package problem

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/potts/potts/sdk/npy"
)

const gridRecipe = "save a grid with numpy.savez(path, unary=..., right=..., down=...)"

// openNPZ reads the shapes of a grid's arrays: unary, right and down, as in [Grid], and perhaps image.
func openNPZ(r io.ReaderAt, size int64, maxCosts int) (*Problem, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("it is damaged or cut short: %w", err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	unary, errUnary := member(archive, "unary")
	right, errRight := member(archive, "right")
	down, errDown := member(archive, "down")
	if err := cmp.Or(errUnary, errRight, errDown, checkGridSize(unary.Shape, maxCosts)); err != nil {
		return nil, err
	}
	rows, cols := unary.Shape[0], unary.Shape[1]
	if err := cmp.Or(right.expect(unary, rows, cols-1), down.expect(unary, rows-1, cols)); err != nil {
		return nil, err
	}
	p := newGrid(unary, right, down)
	// Few solves need an image, so the others are not refused for one that does not fit.
	image, err := member(archive, "image")
	fits := func(shape ...int) bool { return slices.Equal(image.Shape, shape) }
	if err == nil && (fits(rows, cols) || fits(rows, cols, 1) || fits(rows, cols, 3)) {
		p.image = &picture{image}
	}
	return p, nil
}

// member reads the header of an archive's array.
func member(archive *zip.Reader, name string) (array, error) {
	names := make([]string, len(archive.File))
	for i, file := range archive.File {
		names[i] = strings.TrimSuffix(file.Name, ".npy")
	}
	at := slices.Index(names, name)
	if at < 0 {
		return array{}, fmt.Errorf("it has no array named %s, only %.40q; %s", name, names[:min(len(names), 10)], gridRecipe)
	}
	open := func() (io.Reader, npy.Header, error) {
		stored, err := archive.File[at].Open() // it holds nothing that needs closing
		if err != nil {
			return nil, npy.Header{}, err
		}
		header, err := npy.ReadHeader(stored)
		return stored, header, err
	}
	_, header, err := open()
	if err != nil {
		return array{}, fmt.Errorf("%s: %w", name, err)
	}
	return array{name, header, func() (io.Reader, error) {
		stored, _, err := open()
		return stored, err
	}}, nil
}

func (a array) expect(unary array, shape ...int) error {
	if !slices.Equal(a.Shape, shape) {
		return fmt.Errorf("%s has the shape %v, but unary has %v (height, width, labels), so it must have %v", a.name, a.Shape, unary.Shape, shape)
	}
	return nil
}
