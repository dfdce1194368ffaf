package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	for name, want := range files() {
		got, err := os.ReadFile("../../../../" + name)
		if err != nil || strings.ReplaceAll(string(got), "\r", "") != want {
			t.Errorf("%s is out of date (%v); run go generate ./sdk/kernel", name, err)
		}
	}
}
