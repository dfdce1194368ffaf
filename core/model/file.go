package model

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

// A model file is, in order: the magic bytes; the version and the header's
// length, as little-endian uint32; the header, which is the [Model] as JSON;
// each stage's state; and the XXH3-128 of all that.
const (
	// Version is the format that this program writes, and the newest that it reads.
	// Raise it with any new field that changes labels, which an older program would pass over.
	Version = 2
	// MaxSize is the largest model file, in bytes.
	MaxSize = 2 << 30

	magic        = "\x89potts\r\n" // a text-mode transfer would damage it
	preambleSize = len(magic) + 8
	checksumSize = 16
)

// parts returns the pieces of the model's file, which share the states' memory, and sets its Checksum.
func (m *Model) parts() ([][]byte, error) {
	size := preambleSize + checksumSize
	for i := range m.Stages {
		m.Stages[i].StateSize = len(m.Stages[i].State)
		size += len(m.Stages[i].State)
	}
	header, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	size += len(header)
	if size > MaxSize {
		return nil, fmt.Errorf("the model would take %d MB, and the limit is %d; use smaller classifiers", size>>20, MaxSize>>20)
	}
	preamble := binary.LittleEndian.AppendUint32([]byte(magic), Version)
	parts := [][]byte{binary.LittleEndian.AppendUint32(preamble, uint32(len(header))), header}
	for _, stage := range m.Stages {
		parts = append(parts, stage.State)
	}
	hash := xxh3.New()
	for _, part := range parts {
		_, _ = hash.Write(part) // a hash never fails
	}
	checksum := hash.Sum128().Bytes()
	m.Checksum = hex.EncodeToString(checksum[:])
	return append(parts, checksum[:]), nil
}

// Seal sets the model's Checksum. It is an error if the model could not be saved.
func (m *Model) Seal() error {
	_, err := m.parts()
	return err
}

// Encode returns the content of the model's file. Equal models give equal bytes.
func (m *Model) Encode() ([]byte, error) {
	parts, err := m.parts()
	return slices.Concat(parts...), err
}

// Save writes the model's file, whole or not at all.
func (m *Model) Save(path string) error {
	parts, err := m.parts()
	if err != nil {
		return err
	}
	return atomicfile.WriteDurably(path, func(w io.Writer) error {
		for _, part := range parts {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		return nil
	})
}

// Load reads a model file.
func Load(path string) (*Model, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the model: %w", err)
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name the model.potts file of a run", path)
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("%s: at %d MB it is past the limit of %d MB for a model", path, info.Size()>>20, MaxSize>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the model: %w", err)
	}
	m, err := Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Decode is the reverse of [Model.Encode]. The states share content's memory.
func Decode(content []byte) (*Model, error) {
	if !bytes.HasPrefix(content, []byte(magic)) {
		return nil, errors.New("this is not a potts model; name the model.potts file of a run")
	}
	if len(content) < preambleSize+checksumSize {
		return nil, damaged(errors.New("it is cut short"))
	}
	if version := binary.LittleEndian.Uint32(content[len(magic):]); version > Version {
		return nil, fmt.Errorf("the model has format version %d, and this potts reads up to %d; upgrade potts", version, Version)
	}
	body, stored := content[:len(content)-checksumSize], content[len(content)-checksumSize:]
	if checksum := xxh3.Hash128(body).Bytes(); !bytes.Equal(checksum[:], stored) {
		return nil, damaged(errors.New("its checksum does not match"))
	}
	m, err := decodeBody(body[preambleSize:], int(binary.LittleEndian.Uint32(body[len(magic)+4:])))
	if err != nil {
		return nil, damaged(err)
	}
	m.Checksum = hex.EncodeToString(stored)
	return m, nil
}

func damaged(cause error) error {
	return fmt.Errorf("the model is damaged (%w); copy it again, or train it again", cause)
}

func decodeBody(body []byte, headerSize int) (*Model, error) {
	if headerSize > len(body) {
		return nil, errors.New("its header is cut short")
	}
	m := &Model{}
	if err := json.Unmarshal(body[:headerSize], m); err != nil {
		return nil, err
	}
	states := body[headerSize:]
	for i, stage := range m.Stages {
		if stage.StateSize < 0 || stage.StateSize > len(states) {
			return nil, errors.New("a stage's state is cut short")
		}
		m.Stages[i].State, states = states[:stage.StateSize], states[stage.StateSize:]
	}
	return m, m.check()
}

// check refuses a header that no run would have written.
func (m *Model) check() error {
	if m.Pipeline == nil || len(m.Stages) == 0 || len(m.Pipeline.Steps) != len(m.Stages) {
		return errors.New("its stages do not match its pipeline")
	}
	if len(m.Classes) < 1 || len(m.Classes) > dataset.MaxClasses || m.Bands < 1 || m.Bands > imageio.MaxBands {
		return errors.New("its number of classes or bands is out of range")
	}
	known := map[string]bool{"": true, "image": true}
	for i, step := range m.Pipeline.Steps {
		if step == nil {
			return errors.New("a stage is missing")
		}
		for _, input := range append([]string{step.Start}, step.In...) {
			if !known[input] {
				return fmt.Errorf("stage %q reads %q, which does not come before it", step.Name, input)
			}
		}
		if shape := m.Stages[i].Shape; shape.Cell < 0 || shape.Cell > raster.WholeImage || shape.Channels < 0 || shape.BytesPerPixel < 0 {
			return fmt.Errorf("stage %q has an impossible shape", step.Name)
		}
		known[step.Name] = true
	}
	return nil
}
