package dataset

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/potts/potts/core/imageio"
)

func TestInputsInFoldersOfOneNameGetNamesOfTheirOwn(t *testing.T) {
	root, want := t.TempDir(), []string{"test/images/0.png", "train/images/0.png", "new/0.png"}
	var places, got []string
	for _, name := range want {
		places = append(places, filepath.Join(root, name))
		if err := imageio.WritePNG(filepath.Join(root, name), &imageio.Image{Width: 1, Height: 1, Bands: 1, Uint8: []uint8{0}}, ""); err != nil {
			t.Fatal(err)
		}
	}
	examples, errs := Unlabelled(places, func(string) bool { return false }, imageio.Reading{}, nil)
	for _, e := range examples {
		got = append(got, e.Name)
	}
	if len(errs) > 0 || !slices.Equal(got, want) {
		t.Errorf("the names are %q, want %q; %v", got, want, errs)
	}
}
