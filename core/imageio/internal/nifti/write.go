package nifti

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// A stamp is kept in an extension of the header, as a comment that starts with stampMark.
const (
	commentCode   = 6
	stampMark     = "potts "
	extensionHead = 4 + 8 // the flags that say there is one, and its size and code
)

// EncodeHeader returns all that comes before the voxels, which are little-endian numbers of 8, 16 or 32 bits.
func EncodeHeader(g Geometry, sizes [3]int, bits int, stamp string) ([]byte, error) {
	if slices.Max(sizes[:]) > math.MaxInt16 {
		return nil, fmt.Errorf("NIfTI-1 holds at most %d voxels a side", math.MaxInt16)
	}
	const alignment = 16 // of an extension's size
	size := (8 + len(stampMark) + len(stamp) + alignment - 1) / alignment * alignment
	h := header1{
		Size: size1, Dim: [8]int16{3, 1, 1, 1, 1, 1, 1, 1}, Bits: int16(bits), Start: float32(size1 + 4 + size),
		Slope: 1, Units: g.units, QForm: g.qForm, SForm: g.sForm, Magic: [4]byte{'n', '+', '1'},
	}
	h.Datatype = map[int]int16{8: typeUint8, 16: typeUint16, 32: typeUint32}[bits]
	for axis, size := range sizes {
		h.Dim[1+axis] = int16(size)
	}
	convert(h.Steps[:], g.steps[:])
	convert(h.Quaternion[:], g.quaternion[:])
	convert(h.Rows[:], g.rows[:])
	file := make([]byte, int(h.Start))
	_, _ = binary.Encode(file, binary.LittleEndian, h) // there is room
	_, _ = binary.Encode(file[size1:], binary.LittleEndian, [3]int32{1, int32(size), commentCode})
	copy(file[size1+extensionHead:], stampMark+stamp)
	return file, nil
}

// ReadStamp returns the stamp that [EncodeHeader] gave a file, or "". whole reports whether the file also has all its voxels.
func ReadStamp(src *io.SectionReader) (stamp string, whole bool) {
	const mostBytes = 1 << 13
	r, err := Unpacked(src)
	if err != nil {
		return "", false
	}
	h, err := Read(r)
	if err != nil || h.Start <= size1+extensionHead || h.Start > mostBytes {
		return "", false
	}
	extension := make([]byte, h.Start-size1)
	if _, err := io.ReadFull(r, extension); err != nil {
		return "", false
	}
	stamp, marked := strings.CutPrefix(string(bytes.TrimRight(extension[extensionHead:], "\x00")), stampMark)
	if !marked {
		return "", false
	}
	stored, err := io.Copy(io.Discard, r)
	return stamp, err == nil && stored == int64(h.Sizes[0]*h.Sizes[1]*h.Sizes[2]*h.Type.Size)
}
