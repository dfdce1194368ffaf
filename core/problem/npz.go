package problem

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/potts/potts/sdk/npy"
)

const gridRecipe = "save a grid with numpy.savez(path, unary=..., right=..., down=...)"

// openNPZ reads the shapes of a [Grid]'s arrays.
func openNPZ(r io.ReaderAt, size int64, maxCosts int) (*Problem, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("it is damaged or cut short: %w", err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	var g Grid
	for _, file := range archive.File {
		name := strings.TrimSuffix(file.Name, ".npy")
		if strings.HasPrefix(name, "arr_") {
			return nil, fmt.Errorf("its array %.40q was saved without a name; %s", name, gridRecipe)
		}
		a, errHeader := member(file)
		if err := g.Set(name, a); err != nil {
			return nil, err
		}
		if errHeader != nil {
			return nil, fmt.Errorf("%s: %w", name, errHeader)
		}
	}
	return g.problem(maxCosts)
}

// member reads the header of an archive's array.
func member(file *zip.File) (Array, error) {
	open := func() (io.Reader, npy.Header, error) {
		stored, err := file.Open() // it holds nothing that needs closing
		if err != nil {
			return nil, npy.Header{}, err
		}
		header, err := npy.ReadHeader(stored)
		return stored, header, err
	}
	_, header, err := open()
	return Array{header: header, length: header.Len(), open: func() (io.Reader, error) {
		stored, _, err := open()
		return stored, err
	}}, err
}
