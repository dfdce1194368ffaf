package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// GDAL runs a shell script of GDAL's programs in a folder, and returns what they print. It skips the test if they are not installed.
func GDAL(t testing.TB, folder, script string) string {
	t.Helper()
	SkipOnWindows(t, "the script is for a POSIX shell")
	if _, err := exec.LookPath("ogr2ogr"); err != nil {
		t.Skip("GDAL is not installed")
	}
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = folder, append(os.Environ(), "CPL_LOG="+os.DevNull)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}
