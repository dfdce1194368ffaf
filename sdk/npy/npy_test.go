package npy

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func file(descr, fortran, shape, data string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	return Magic + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data
}

func TestReadsEveryTypeAndOrder(t *testing.T) {
	for _, c := range []struct {
		file string
		want []float64
	}{
		{file("|b1", "False", "2,", "\x00\x01"), []float64{0, 1}},
		{file("|i1", "False", "", "\xfe"), []float64{-2}},
		{file(">u2", "False", "1,", "\x01\x02"), []float64{258}},
		{file("<i4", "False", "1L,", "\xff\xff\xff\xff"), []float64{-1}},
		{file(">i8", "False", "1,", "\x00\x00\x00\x01\x00\x00\x00\x00"), []float64{1 << 32}},
		{file("<f2", "False", "1,", "\x00\xbe"), []float64{-1.5}},
		{file(">f4", "False", "1,", "\x3f\xc0\x00\x00"), []float64{1.5}},
		{file("|u1", "True", "2, 3", "\x01\x04\x02\x05\x03\x06"), []float64{1, 2, 3, 4, 5, 6}},
		{file("|u1", "True", "2, 1, 2", "\x01\x03\x02\x04"), []float64{1, 2, 3, 4}},
	} {
		if got, _, err := Read[float64](strings.NewReader(c.file)); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%q gives %v, %v", c.file, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"PK":                                     "not a .npy",
		file("|O", "False", "1,", ""):            "plain numbers",
		file("<c8", "False", "1,", ""):           "plain numbers",
		file("<f4", "False", "100000, 9999", ""): "cut short",
		file("<f4", "False", "4294967296, 4294967296", ""): "past the limit",
	} {
		for _, r := range []io.Reader{strings.NewReader(content), bytes.NewBufferString(content)} {
			if _, _, err := Read[uint8](r); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q gives %v, want %q", content, err, want)
			}
		}
	}
}

func TestRoundTrip(t *testing.T) {
	values := make([]float32, 300*200)
	for i := range values {
		values[i] = float32(i) / 7
	}
	var buffer bytes.Buffer
	if err := Write(&buffer, []int{300, 200}, values); err != nil || (buffer.Len()-4*len(values))%64 != 0 {
		t.Fatalf("wrote %d bytes, %v", buffer.Len(), err)
	}
	got, shape, err := Read[float32](&buffer)
	if err != nil || !slices.Equal(got, values) || !slices.Equal(shape, []int{300, 200}) {
		t.Errorf("read shape %v, %v", shape, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(file(">i2", "True", "2, 2", "12345678")))
	f.Fuzz(func(t *testing.T, content []byte) {
		values, shape, err := Read[float32](bytes.NewReader(content))
		if err == nil && len(values) != (Header{Shape: shape}).Len() {
			t.Errorf("%d values for shape %v", len(values), shape)
		}
	})
}
