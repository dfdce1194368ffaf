package imageio

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/potts/potts/core/imageio/internal/nifti"
	"github.com/potts/potts/core/imageio/internal/raw"
	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/pack"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// NewVolumeSink returns a sink for the labels of the volume that has a header, in that volume's form: NIfTI with its
// affine (compressed if the path ends in .gz), a TIFF stack with its voxel size, or an array with its axes.
// Only a stack can hold colours; the others then hold the labels. The sink keeps the boxes until Commit, compressed.
func NewVolumeSink(path string, of Header, legend Legend) Sink {
	if legend.Numbers == nil && (!legend.RGB || of.Form.Kind == NIfTI || of.Form.Kind == Array) {
		legend.RGB = false
		for label := range legend.Colours {
			legend.Numbers = append(legend.Numbers, uint16(label))
		}
	}
	file := newVolumeFile(path, of)
	return &volumeSink{volumeFile: file, legend: legend, planes: make([][]packedPart, file.turn.Whole().Slices())}
}

// A volumeFile is one that is to be written in the form of the volume that has a header.
type volumeFile struct {
	path   string
	header Header
	turn   Turn
}

func newVolumeFile(path string, of Header) volumeFile { return volumeFile{path, of, of.Turn()} }

type volumeSink struct {
	volumeFile
	legend Legend

	mu      sync.Mutex
	planes  [][]packedPart // along the file's first axis
	written int            // voxels
}

func (s *volumeSink) Write(part raster.Mask) error {
	if err := s.header.CheckBox(part.Box()); err != nil {
		return fmt.Errorf("cannot write %s: %w", s.path, err)
	}
	stored := s.turn.Mask(part)
	for z := range stored.Slices() {
		plane := stored.Slice(z)
		packed := packedPart{frame: plane.Frame, labels: pack.Compress(plane.Labels), packed: true}
		s.mu.Lock()
		s.planes[plane.Z], s.written = append(s.planes[plane.Z], packed), s.written+plane.Pixels()
		s.mu.Unlock()
	}
	return nil
}

func (s *volumeSink) Commit() error {
	if s.written != s.header.Box().Pixels() {
		return fmt.Errorf("cannot finish %s: some of its voxels have no labels", s.path)
	}
	style, whole := s.legend.style(), s.turn.Whole()
	pixelBytes := style.Samples * style.Bits / 8
	samples := make([]byte, whole.Width*whole.Height*pixelBytes)
	plane := func(i int) []byte {
		for _, packed := range s.planes[i] {
			part := packed.unpack()
			for y := range part.Height {
				style.Encode(samples[((part.Y+y)*whole.Width+part.X)*pixelBytes:], part.Labels[y*part.Width:][:part.Width])
			}
		}
		return samples
	}
	return s.write(style, s.legend.stamp(), plane)
}

func (s *volumeSink) Discard() {}

// write asks for the samples of each plane in turn, the high byte of each first.
func (f volumeFile) write(style tiff.Style, stamp string, plane func(int) []byte) error {
	return atomicfile.Write(f.path, func(file io.Writer) error {
		switch kind := f.header.Form.Kind; kind {
		case NIfTI:
			return f.writeNIfTI(file, style.Bits, stamp, plane)
		case Array:
			return f.writeArray(file, style.Bits, stamp, plane)
		default:
			stack := tiff.Stack{Size: f.header.Box().Max, Spacing: f.header.Spacing, Style: style, OME: kind == OME, Stamp: stamp}
			return stack.Write(file, plane)
		}
	})
}

func (f volumeFile) writeNIfTI(file io.Writer, bits int, stamp string, plane func(int) []byte) error {
	whole := f.turn.Whole()
	header, err := nifti.EncodeHeader(f.header.Form.geometry, [3]int{whole.Width, whole.Height, whole.Slices()}, bits, stamp)
	if err != nil {
		return err
	}
	write := func(out io.Writer) error {
		_, err := out.Write(header)
		return cmp.Or(err, f.writePlanes(out, bits, plane))
	}
	if !strings.HasSuffix(f.path, ".gz") {
		return write(file)
	}
	packed := gzip.NewWriter(file)
	return cmp.Or(write(packed), packed.Close())
}

// An array's stamp follows its values and this mark, where NumPy does not look.
const arrayStampMark = "\npotts "

func (f volumeFile) writeArray(file io.Writer, bits int, stamp string, plane func(int) []byte) error {
	writeHeader := map[int]func(io.Writer, []int) error{8: npy.WriteHeader[uint8], 16: npy.WriteHeader[uint16], 32: npy.WriteHeader[uint32]}[bits]
	out := bufio.NewWriter(file)
	if err := cmp.Or(writeHeader(out, f.turn.layout.sizes), f.writePlanes(out, bits, plane)); err != nil {
		return err
	}
	_, _ = out.WriteString(arrayStampMark + stamp) // Flush reports any failure
	return out.Flush()
}

// writePlanes puts the low byte of each sample first.
func (f volumeFile) writePlanes(out io.Writer, bits int, plane func(int) []byte) (err error) {
	for i := 0; i < f.turn.Whole().Slices() && err == nil; i++ {
		samples := plane(i)
		for at := 0; bits > 8 && at < len(samples); at += bits / 8 {
			slices.Reverse(samples[at:][:bits/8])
		}
		_, err = out.Write(samples)
	}
	return err
}

func readArrayStamp(src *io.SectionReader) (stamp string, whole bool) {
	const mostBytes = 1 << 13
	r := fromStart(src)
	header, err := npy.ReadHeader(r)
	if err != nil {
		return "", false
	}
	start, _ := r.Seek(0, io.SeekCurrent) // cannot fail
	end := start + int64(header.Len()*header.Size)
	rest, _ := raw.At(src, end, min(src.Size()-end, mostBytes)) // a file that is cut short has none
	stamp, marked := strings.CutPrefix(string(rest), arrayStampMark)
	if !marked {
		return "", false
	}
	return stamp, true
}
