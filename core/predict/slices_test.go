package predict

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/internal/testenv"
)

func TestAFolderOfSlicesGetsAMaskForEach(t *testing.T) {
	t.Setenv("POTTS_CACHE_DIR", t.TempDir())
	h := must(host.Open(t.Context(), host.Config{Folders: []string{testenv.Binaries(t)}}))
	defer h.Close()
	engine := exec.NewEngine(exec.Config{Host: h, Threads: 2, Memory: exec.DefaultMemory})
	released, folder := filepath.Join(testenv.Root(), "internal/e2e/testdata/released"), filepath.Join(t.TempDir(), "mouse")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for z := range 2 {
		picture := must(os.ReadFile(fmt.Sprintf("%s/data/images/test0%d.png", released, z)))
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("z%d.png", z)), picture, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	o := Options{Model: must(model.Load(released + "/drf/model.potts")), Out: filepath.Join(folder, "out"), Extras: Extras{Masks: true}}
	o.Model.Volumes.Dimensions = 3
	predict := func(labelled int) {
		t.Helper()
		inputs, _ := Inputs(o.Model, []string{folder})
		if summary := must(Run(t.Context(), engine, o, inputs)); len(inputs) != 1 || summary.Labelled != labelled || summary.Failures != nil {
			t.Fatalf("%d inputs gave %+v", len(inputs), summary)
		}
	}
	predict(1)
	predict(0)
	masks, stack := filepath.Join(o.Out, "mouse.masks"), must(imageio.Open(filepath.Join(o.Out, "mouse.tif")))
	if err := os.Remove(filepath.Join(masks, "z1.png")); err != nil {
		t.Fatal(err)
	}
	predict(1)
	for z := range 2 {
		mask := must(imageio.Open(filepath.Join(masks, fmt.Sprintf("z%d.png", z))))
		if !bytes.Equal(must(mask.Stored(0)).Uint8, must(stack.Stored(z)).Uint8) {
			t.Errorf("the mask of slice %d is not the stack's", z)
		}
	}
	o.Model.Checksum, o.Masks = "another", false
	predict(1)
	if hasContent(masks) {
		t.Error("an earlier model's masks are still there")
	}
}
