// Package nifti reads the headers of NIfTI-1 and NIfTI-2 files, and writes those of NIfTI-1.
package nifti

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/gzip"

	"github.com/potts/potts/sdk/npy"
)

// A Header says how a file's voxels are stored, and where they lie.
type Header struct {
	// Sizes are along the axes i, j and k, time and channels. The first varies fastest.
	Sizes [5]int
	Type  npy.Type
	RGB   bool  // each voxel is three values
	Start int64 // of the voxels, once the file is unpacked
	// A stored value v stands for Slope·v + Intercept.
	Slope, Intercept float64
	Geometry
}

// header1 is the layout of NIfTI-1.
type header1 struct {
	Size             int32
	_                [36]byte
	Dim              [8]int16
	_                [14]byte
	Datatype, Bits   int16
	_                int16
	Steps            [4]float32
	_                [4]float32
	Start            float32
	Slope, Intercept float32
	_                [3]byte
	Units            uint8
	_                [128]byte
	QForm, SForm     int16
	Quaternion       [6]float32
	Rows             [12]float32
	_                [16]byte
	Magic            [4]byte
}

// header2 is the layout of NIfTI-2.
type header2 struct {
	Size             int32
	Magic            [8]byte
	Datatype, Bits   int16
	Dim              [8]int64
	_                [24]byte
	Steps            [4]float64
	_                [4]float64
	Start            int64
	Slope, Intercept float64
	_                [152]byte
	QForm, SForm     int32
	Quaternion       [6]float64
	Rows             [12]float64
	_                int32
	Units            int32
	_                [36]byte
}

// The sizes of the two headers, which are also their first fields.
const size1, size2 = 348, 540

// NIfTI's codes for some types.
const typeUint8, typeRGB, typeUint16, typeUint32 = 2, 128, 512, 768

var types = map[int16]npy.Type{
	typeUint8: {Kind: npy.Uint, Size: 1}, typeRGB: {Kind: npy.Uint, Size: 1},
	typeUint16: {Kind: npy.Uint, Size: 2}, typeUint32: {Kind: npy.Uint, Size: 4}, 1280: {Kind: npy.Uint, Size: 8},
	256: {Kind: npy.Int, Size: 1}, 4: {Kind: npy.Int, Size: 2}, 8: {Kind: npy.Int, Size: 4}, 1024: {Kind: npy.Int, Size: 8},
	16: {Kind: npy.Float, Size: 4}, 64: {Kind: npy.Float, Size: 8},
}

var errDamaged = errors.New("its NIfTI header is damaged")

// IsPacked reports whether a file is compressed with gzip.
func IsPacked(src *io.SectionReader) bool {
	var start [2]byte
	_, err := src.ReadAt(start[:], 0)
	return err == nil && string(start[:]) == "\x1f\x8b"
}

// Unpacked reads a file from its start, through gzip if it is compressed.
func Unpacked(src *io.SectionReader) (io.Reader, error) {
	whole := io.NewSectionReader(src, 0, src.Size())
	if !IsPacked(src) {
		return whole, nil
	}
	return gzip.NewReader(bufio.NewReader(whole))
}

// Is reports whether a file begins as NIfTI does.
func Is(src *io.SectionReader) bool {
	r, err := Unpacked(src)
	start := make([]byte, size1)
	if err == nil {
		_, err = io.ReadFull(r, start)
	}
	return err == nil && (string(start[size1-4:]) == "n+1\x00" || string(start[4:8]) == "n+2\x00")
}

// Read reads the header at the start of an unpacked file, and no byte more.
func Read(r io.Reader) (Header, error) {
	stored := make([]byte, size2)
	if _, err := io.ReadFull(r, stored[:size1]); err != nil {
		return Header{}, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if stored[0] == 0 {
		order = binary.BigEndian
	}
	var h header2
	switch order.Uint32(stored) {
	case size1:
		var first header1
		_, _ = binary.Decode(stored, order, &first) // the bytes are enough
		h = first.widened()
	case size2:
		if _, err := io.ReadFull(r, stored[size1:]); err != nil {
			return Header{}, err
		}
		_, _ = binary.Decode(stored, order, &h) // likewise
	default:
		return Header{}, errDamaged
	}
	return h.check(order == binary.BigEndian)
}

func (h header1) widened() header2 {
	wide := header2{
		Size: h.Size, Datatype: h.Datatype, Start: int64(h.Start), Slope: float64(h.Slope), Intercept: float64(h.Intercept),
		QForm: int32(h.QForm), SForm: int32(h.SForm), Units: int32(h.Units),
	}
	convert(wide.Dim[:], h.Dim[:])
	convert(wide.Steps[:], h.Steps[:])
	convert(wide.Quaternion[:], h.Quaternion[:])
	convert(wide.Rows[:], h.Rows[:])
	return wide
}

func convert[To, From npy.Number](dst []To, src []From) {
	for i, v := range src {
		dst[i] = To(v)
	}
}

func (h header2) check(bigEndian bool) (Header, error) {
	const extensionFlags, mostSize = 4, 1 << 20
	checked := Header{
		Sizes: [5]int{1, 1, 1, 1, 1}, Type: types[h.Datatype], RGB: h.Datatype == typeRGB,
		Start: max(h.Start, int64(h.Size)+extensionFlags), Slope: 1,
		Geometry: Geometry{steps: h.Steps, units: uint8(h.Units), qForm: int16(h.QForm), sForm: int16(h.SForm), quaternion: h.Quaternion, rows: h.Rows},
	}
	if !checked.Type.Valid() {
		return Header{}, fmt.Errorf("its voxels have NIfTI's type %d, which is not supported; save them as integers or floats", h.Datatype)
	}
	checked.Type.BigEndian = bigEndian
	if h.Dim[0] < 1 || h.Dim[0] >= int64(len(h.Dim)) {
		return Header{}, errDamaged
	}
	for axis, size := range h.Dim[1 : 1+h.Dim[0]] {
		switch {
		case size < 1 || size > mostSize:
			return Header{}, errDamaged
		case axis < len(checked.Sizes):
			checked.Sizes[axis] = int(size)
		case size > 1:
			return Header{}, errors.New("it has more than five axes; save each volume as a file of its own")
		}
	}
	if isFinite(h.Slope) && h.Slope != 0 && !checked.RGB {
		checked.Slope = h.Slope
		if isFinite(h.Intercept) {
			checked.Intercept = h.Intercept
		}
	}
	return checked, nil
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
