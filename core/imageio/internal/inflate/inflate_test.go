package inflate

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
)

// sample mixes repeats with bytes of very uneven frequency, which need long codes.
func sample(random *rand.Rand, size int) []byte {
	var data []byte
	for len(data) < size {
		if len(data) == 0 || random.IntN(8) > 0 {
			data = append(data, byte(random.ExpFloat64()*9))
			continue
		}
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
		for range random.IntN(1 << random.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

func deflate(t testing.TB, data []byte, level int) []byte {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, level)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return out.Bytes()
}

func TestUndoesEveryLevel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 20, 300, 5000, 300_000} {
		for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, 1, 6} {
			data := sample(random, size)
			packed, got := deflate(t, data, level), make([]byte, size+1)
			if err := Fill(got[:size], packed); err != nil || !bytes.Equal(got[:size], data) {
				t.Errorf("%d bytes at level %d come back wrong: %v", size, level, err)
			}
			if err := Fill(got, packed); !errors.Is(err, ErrTruncated) {
				t.Errorf("asking for more than %d bytes at level %d gives %v", size, level, err)
			}
			if size > 20 && !errors.Is(Fill(got[:size], packed[:len(packed)/2]), ErrTruncated) {
				t.Errorf("half of %d bytes at level %d passes", size, level)
			}
		}
	}
}

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	random := rand.New(rand.NewPCG(2, 2))
	for level := range 4 {
		f.Add(deflate(f, sample(random, 1000<<level), level))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		_ = Fill(make([]byte, 4000), packed) // must not panic
		want, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), 1<<16))
		got := make([]byte, len(want))
		if err == nil && (Fill(got, packed) != nil || !bytes.Equal(got, want)) {
			t.Error("the outputs differ")
		}
	})
}
