package model

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol"
)

func sample() *Model {
	return &Model{
		Pipeline: &pipeline.Pipeline{Name: "small", Steps: []*pipeline.Step{
			{Name: "edges", Kind: protocol.Kind_KIND_FEATURES, Use: "orientation", In: []string{"image"}, Options: "{}"},
			{Name: "site", Kind: protocol.Kind_KIND_CLASSIFIER, Use: "logistic", In: []string{"edges"}, Options: `{"prior":1}`},
		}},
		Stages: []Trained{
			{State: []byte{1, 2, 3}, Shape: Shape{Cell: 16, Channels: 5}},
			{State: []byte{4}, StateVersion: 2, Parameters: []Parameter{{Name: "weights", Alone: []float64{0.1, 1e-300}, Learned: []float64{1.0 / 3, 2}}}},
		},
		Classes: []dataset.Class{{Name: "a"}, {Name: "b", Value: "255"}}, Bands: 3, InverseTemperature: 0.7,
	}
}

func encoded(t testing.TB) []byte {
	t.Helper()
	content, err := sample().Encode()
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestASavedModelLoadsAsItWas(t *testing.T) {
	want, path := sample(), filepath.Join(t.TempDir(), "model.potts")
	if err := want.Save(path); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestEveryFlippedByteAndEveryCutIsRefused(t *testing.T) {
	content := encoded(t)
	for i := range content {
		flipped := slices.Clone(content)
		flipped[i] ^= 0x10
		if _, err := Decode(flipped); err == nil {
			t.Fatalf("a flip at byte %d was read", i)
		}
		if _, err := Decode(content[:i]); err == nil {
			t.Fatalf("the first %d bytes were read", i)
		}
	}
}

func TestErrorsNameTheFileAndTheCause(t *testing.T) {
	newer := encoded(t)
	newer[len(magic)] = Version + 1
	for want, content := range map[string][]byte{
		"damaged":           encoded(t)[:200],
		"not a potts model": []byte("version: 1\n"),
		"upgrade potts":     newer,
	} {
		path := filepath.Join(t.TempDir(), "mine.potts")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The checksum would stop nearly every mutation, so this goes in behind it.
func FuzzDecodeBody(f *testing.F) {
	content := encoded(f)
	body := content[preambleSize : len(content)-checksumSize]
	f.Add(body, uint32(len(body)-4))
	f.Fuzz(func(t *testing.T, body []byte, headerSize uint32) {
		m, err := decodeBody(body, int(headerSize))
		if err != nil {
			return
		}
		first, err := m.Encode()
		if err != nil {
			t.Fatal(err)
		}
		again, err := Decode(first)
		if err != nil {
			t.Fatal(err)
		}
		if second, _ := again.Encode(); !bytes.Equal(first, second) {
			t.Error("a model changed on its way through a file")
		}
	})
}
