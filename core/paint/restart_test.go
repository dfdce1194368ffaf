package paint

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
)

func TestStoppingAtOnceLeavesTheWholeDataSet(t *testing.T) {
	root := labelledFolder(t)
	v := serve(t, Config{Folder: root})
	check(t, v.Dots(2, 1, image.Pt(1, 0)))
	v.stop()
	if _, masks := masksOf(t, filepath.Join(root, "painted")); len(masks) != scenery.Count {
		t.Errorf("the painted data set has %d masks", len(masks))
	}
}

func TestStrokesFollowTheClassesOfTheFolderWhenThoseAreRenamed(t *testing.T) {
	root := labelledFolder(t)
	out := filepath.Join(root, "painted")
	for i, names := range [][]string{{"a", "b"}, {"ground", "pit"}, {"pit", "ground"}} {
		write(t, filepath.Join(root, dataset.FileName), fmt.Sprintf("images: images/*.png\nmasks: masks/*.png\nclasses: {%s: 0, %s: 1}\n", names[0], names[1]))
		v := serve(t, Config{Folder: root})
		check(t, v.Dots(2, 1, image.Pt(i, 0)))
		v.stop()
		if d, masks := masksOf(t, out); !slices.Equal(dataset.ClassNames(d.Classes), names) || masks["2.png"][0] != 1 {
			t.Errorf("the classes are %q, and the first stroke has the label %d; want %q and 1", dataset.ClassNames(d.Classes), masks["2.png"][0], names)
		}
	}
	check(t, os.Remove(filepath.Join(out, dataset.FileName)))
	if _, err := Open(t.Context(), Config{Folder: root}); err == nil || !strings.Contains(err.Error(), "put it back") {
		t.Errorf("strokes whose classes cannot be known gave %v", err)
	}
}

func TestStrokesOutlastTheirDatasetFile(t *testing.T) {
	root := sceneFolder(t, "")
	v := serve(t, Config{Folder: root})
	v.call("add-class", nil)
	check(t, v.Dots(0, 2, image.Pt(0, 0)))
	v.stop()
	check(t, os.Remove(filepath.Join(root, dataset.FileName)))
	serve(t, Config{Folder: root, Out: filepath.Join(root, "painted")}).stop()
	if d, masks := masksOf(t, root); len(d.Classes) != 3 || masks["0.png"][0] != 2 {
		t.Errorf("the classes are %v, and the stroke has the label %d", d.Classes, masks["0.png"][0])
	}
}
