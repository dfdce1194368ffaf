package host_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/potts/potts/internal/testenv"
)

// runPipeline has the real potts train a classifier on the faulty stage, and returns the PNGs it writes.
func runPipeline(t *testing.T, fault, notes string) (predictions []byte, err error) {
	const pipeline = `version: 1
features:
  mine: {use: faulty, fault: %q, notes: %q}
classifiers:
  site: {use: logistic, in: mine}
`
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "p.yaml"), fmt.Appendf(nil, pipeline, fault, notes), 0o600))
	cmd := exec.Command(filepath.Join(testenv.Binaries(t), "potts"), "run", "p.yaml", "--plugins", faultyFolder(t),
		"--data", "synthetic:count=6,width=64,height=48", "--out", "out")
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	err = filepath.WalkDir(filepath.Join(folder, "out", "predictions"), func(path string, _ os.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		predictions = append(predictions, content...)
		return err
	})
	return predictions, err
}

func TestRunEndsTheSameThoughItsPluginIsKilled(t *testing.T) {
	notes := t.TempDir()
	troubled, err := runPipeline(t, "killed once", notes)
	must(t, err)
	calm, err := runPipeline(t, "killed once", notes) // it has now had its deaths
	must(t, err)
	if len(calm) == 0 || !bytes.Equal(calm, troubled) || awaitNote(t, notes, "fit") == awaitNote(t, notes, "forward") {
		t.Errorf("the predictions have %d and %d bytes", len(calm), len(troubled))
	}
}

func TestRunNamesAFault(t *testing.T) {
	for fault, cause := range map[string]string{"exit": "died (exit status 3)", "nan": "holds NaN"} {
		_, err := runPipeline(t, fault, t.TempDir())
		wantError(t, err, "exit status 1", "mine", "features faulty (potts-plugin-faulty): on ", ".png", cause, "| about to misbehave")
	}
}
