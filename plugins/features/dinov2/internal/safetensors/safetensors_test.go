package safetensors

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

func file(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
}

// Each tensor holds 1 and −2.
var sample = file(`{"__metadata__": {"format": "pt"},
	"F32": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]},
	"F16": {"dtype": "F16", "shape": [2], "data_offsets": [8, 12]},
	"BF16": {"dtype": "BF16", "shape": [2], "data_offsets": [12, 16]}}  `,
	"\x00\x00\x80\x3f\x00\x00\x00\xc0"+"\x00\x3c\x00\xc0"+"\x80\x3f\x00\xc0")

func TestReadsEachType(t *testing.T) {
	f, err := Open(bytes.NewReader(sample), int64(len(sample)))
	if err != nil {
		t.Fatal(err)
	}
	for name := range types {
		if got, err := f.Read(name, 2); !slices.Equal(got, []float32{1, -2}) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(sample)
	f.Add(file(`{"a": {"dtype": "F32", "shape": [-1, -1], "data_offsets": [0, 4]}}`, "1234"))
	f.Add(file(`{"a": {"dtype": "F32", "shape": [4294967296, 4294967296], "data_offsets": [0, 0]}}`, ""))
	f.Fuzz(func(t *testing.T, content []byte) {
		opened, err := Open(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return
		}
		for name, tensor := range opened.tensors {
			if values, _ := opened.Read(name, tensor.Shape...); len(values) > len(content) {
				t.Errorf("%d bytes gave %d values", len(content), len(values))
			}
		}
	})
}
