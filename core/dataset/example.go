package dataset

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/raster"
)

// An Example is one image, or one page of a stack, with its labels if it has
// any. It keeps no pixels, and is safe for concurrent use.
type Example struct {
	// Name is the slash path below the data set's folder, with the extension.
	// The second page of stack.tif is stack_p002.tif.
	Name                 string
	Path                 string // of the image file; empty for a synthetic scene
	Width, Height, Bands int

	output string
	page   int
	image  source[*imageio.Image]
	truth  source[raster.Mask] // zero if unlabelled

	// What reading has found so far, for [Dataset.Notes].
	pixelDigest, fileDigest atomic.Pointer[string]
	strays                  atomic.Pointer[strays]
}

// A source yields a value, and more cheaply a hash that changes when it does.
type source[T any] struct {
	read   func() (T, error)
	digest func() (string, error)
}

// Image decodes the image.
func (e *Example) Image() (*imageio.Image, error) {
	m, err := e.image.read()
	if err != nil {
		return nil, err
	}
	if e.truth.read != nil && e.pixelDigest.Load() == nil {
		e.pixelDigest.Store(new(digestOf(m.Width, xxh3.Hash(m.Uint8), xxh3.Hash(arena.Bytes(m.Uint16)), xxh3.Hash(arena.Bytes(m.Float)))))
	}
	return m, nil
}

// Mask decodes the true labels.
func (e *Example) Mask() (raster.Mask, error) {
	if e.truth.read == nil {
		return raster.Mask{}, fmt.Errorf("%s has no mask", e.Name)
	}
	return e.truth.read()
}

// Output is the relative slash path of the example's predicted PNG. No two
// examples share one, even where file names ignore case.
func (e *Example) Output() string { return e.output }

// ImageDigest is a hash of the image's content.
func (e *Example) ImageDigest() (string, error) {
	digest, err := e.image.digest()
	if err == nil {
		e.fileDigest.Store(&digest)
	}
	return digest, err
}

// MaskDigest is a hash of the labels' content and of how they map to classes.
// It is empty for an unlabelled example.
func (e *Example) MaskDigest() (string, error) {
	if e.truth.digest == nil {
		return "", nil
	}
	return e.truth.digest()
}

// An imageFile is a file with an example for each page.
type imageFile struct {
	path, name string
	headers    []imageio.Header
	pages      []*Example
}

func (f *imageFile) inspect() error {
	file, err := imageio.Open(f.path)
	if err != nil {
		return err
	}
	f.headers = file.Headers()
	digest := fileDigest(f.path)
	for page, header := range f.headers {
		e := &Example{Name: f.name, Path: f.path, Width: header.Width, Height: header.Height, Bands: header.Bands, page: page}
		if len(f.headers) > 1 {
			e.Name = fmt.Sprintf("%s_p%03d%s", stem(f.name), page+1, path.Ext(f.name))
		}
		e.image.read = func() (*imageio.Image, error) { return file.Image(page) }
		e.image.digest = derived(digest, page)
		f.pages = append(f.pages, e)
	}
	return nil
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// assignOutputs names each prediction after its image. Images that would share
// a name keep their extension in it, and if that is not enough get a number.
func assignOutputs(examples []*Example) {
	wanted := map[string]int{}
	for _, e := range examples {
		wanted[Fold(stem(e.Name))]++
	}
	taken := map[string]bool{}
	for _, e := range examples {
		name := stem(e.Name)
		if wanted[Fold(name)] > 1 {
			name = e.Name
			for n := 2; taken[Fold(name)] || wanted[Fold(name)] > 0; n++ {
				name = fmt.Sprintf("%s_%d", e.Name, n)
			}
		}
		taken[Fold(name)] = true
		e.output = name + ".png"
	}
}

// AnyLabelled reports whether some pixel of the examples has a class. A mask
// that cannot be read counts as having one, and fails where it is used.
func AnyLabelled(examples []*Example) bool {
	return slices.ContainsFunc(examples, func(e *Example) bool {
		mask, err := e.Mask()
		return err != nil || bytes.Count(mask.Labels, []byte{raster.Ignored}) < len(mask.Labels)
	})
}
