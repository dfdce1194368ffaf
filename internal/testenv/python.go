package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Python returns an interpreter that has some modules: the one that POTTS_TEST_PYTHON names, or else python3.
// If none is named and python3 lacks them, it skips the test.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	named := os.Getenv("POTTS_TEST_PYTHON")
	python, err := exec.LookPath(cmp.Or(named, "python3"))
	if err == nil {
		const probe = "import sys; from importlib.util import find_spec; assert all(map(find_spec, sys.argv[1:]))"
		err = exec.Command(python, append([]string{"-c", probe}, modules...)...).Run()
	}
	if err != nil && named == "" {
		t.Skipf("no python3 with %s: %v", strings.Join(modules, ", "), err)
	} else if err != nil {
		t.Fatalf("%s lacks one of %s: %v", named, strings.Join(modules, ", "), err)
	}
	return python
}
