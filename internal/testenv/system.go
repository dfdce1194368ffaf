package testenv

import (
	"runtime"
	"testing"
)

// SkipOnWindows skips a test there, for a reason.
func SkipOnWindows(t testing.TB, reason string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("not on Windows: " + reason)
	}
}

// Program is the name of a program's file on this system.
func Program(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
