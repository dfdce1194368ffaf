package main

import (
	"os"
	"strings"
	"testing"
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r", "")
}

func TestTheTranslationIsCurrent(t *testing.T) {
	want, err := translate(read(t, source))
	if err != nil || read(t, target) != want {
		t.Errorf("%s is out of date (%v); run go generate ./plugins/solvers/internal/lanes", target, err)
	}
}

func TestRefusesWhatItCannotTranslate(t *testing.T) {
	for _, line := range []string{"VSQRTPS Y0, Y1", "VADDPS Y0, Y1, Y14", "VPERMQ $0x1b, Y0, Y1", "MOVB (AX), BL"} {
		if _, err := translate("\t" + line + "\n"); err == nil || !strings.Contains(err.Error(), line) {
			t.Errorf("%s gave %v", line, err)
		}
	}
}
