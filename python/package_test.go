package python

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/potts/potts/internal/testenv"
)

// TestPackage runs the tests of the package potts, which are in Python.
func TestPackage(t *testing.T) {
	named := os.Getenv("POTTS_TEST_PYTHON")
	python := cmp.Or(named, "python3")
	if err := exec.Command(python, "-c", "import numpy, pytest").Run(); err != nil && named == "" {
		t.Skipf("no python3 with NumPy and pytest: %v", err)
	}
	cmd := exec.Command(python, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider")
	cmd.Env = append(os.Environ(), "POTTS_PROGRAM="+filepath.Join(testenv.Binaries(t), testenv.Program("potts")), "PYTHONPATH="+filepath.Join(testenv.Root(), "python"))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
