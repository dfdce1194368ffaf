// Package safetensors reads the file format in which Hugging Face keeps weights:
// the length of a header, the header in JSON, and the tensors' bytes.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/x448/float16"
)

// mostHeader is the format's own limit on a header's bytes.
const mostHeader = 100_000_000

// A File reads tensors one at a time.
type File struct {
	tensors map[string]tensor
	data    *io.SectionReader
}

type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

var errFormat = errors.New("it is not a safetensors file; if it came from git, fetch its content with git lfs pull")

// Open reads the header of a file of some size.
func Open(r io.ReaderAt, size int64) (*File, error) {
	file := io.NewSectionReader(r, 0, size)
	var length uint64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil || length > uint64(min(size-8, mostHeader)) {
		return nil, errFormat
	}
	var header map[string]json.RawMessage
	if err := json.NewDecoder(io.LimitReader(file, int64(length))).Decode(&header); err != nil {
		return nil, errFormat
	}
	delete(header, "__metadata__")
	start := 8 + int64(length)
	f := &File{map[string]tensor{}, io.NewSectionReader(r, start, size-start)}
	for name, text := range header {
		var t tensor
		if err := json.Unmarshal(text, &t); err != nil || t.Offsets[0] < 0 || t.Offsets[1] < t.Offsets[0] {
			return nil, errFormat
		}
		if t.Offsets[1] > f.data.Size() {
			return nil, errors.New("it is cut short; fetch it again")
		}
		f.tensors[name] = t
	}
	return f, nil
}

// Has reports whether there is a tensor of that name.
func (f *File) Has(name string) bool {
	_, ok := f.tensors[name]
	return ok
}

var types = map[string]struct {
	size int
	read func([]byte) float32
}{
	"F32":  {4, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }},
	"F16":  {2, func(b []byte) float32 { return float16.Frombits(binary.LittleEndian.Uint16(b)).Float32() }},
	"BF16": {2, func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) }},
}

// Read returns a tensor that must have the given shape, and only finite values.
func (f *File) Read(name string, shape ...int) ([]float32, error) {
	t, present := f.tensors[name]
	kind, known := types[t.Type]
	count := 1.0 // a float cannot overflow
	for _, side := range shape {
		count *= float64(side)
	}
	switch {
	case !present:
		return nil, fmt.Errorf("it has no tensor %s", name)
	case !known:
		return nil, fmt.Errorf("its tensor %s is of type %s, and not F32, F16 or BF16", name, t.Type)
	case !slices.Equal(t.Shape, shape):
		return nil, fmt.Errorf("its tensor %s has the shape %v, where %v is needed", name, t.Shape, shape)
	case count*float64(kind.size) != float64(t.Offsets[1]-t.Offsets[0]):
		return nil, fmt.Errorf("its tensor %s has the wrong number of bytes", name)
	}
	values, raw := make([]float32, int(count)), make([]byte, int(count)*kind.size)
	if n, err := f.data.ReadAt(raw, t.Offsets[0]); n < len(raw) {
		return nil, err
	}
	for i := range values {
		values[i] = kind.read(raw[i*kind.size:])
		if !(math.Abs(float64(values[i])) <= math.MaxFloat32) {
			return nil, fmt.Errorf("its tensor %s holds a value that is not a finite number", name)
		}
	}
	return values, nil
}
