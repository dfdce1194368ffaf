package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/potts/potts/core/pipeline/pipelinetest"
)

// loadFiles writes files into one folder, and loads mine.yaml.
func loadFiles(t *testing.T, files map[string]string, sets ...string) (*Source, error) {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(folder, "mine.yaml"), sets)
}

func TestAnExtensionIsItsParentWithItsChanges(t *testing.T) {
	s, err := loadFiles(t, map[string]string{
		"first.yaml":  "seed: 1\nfeatures: {edges: {use: a, cell: 2}, hue: {use: b}}",
		"second.yaml": "extends: first.yaml\nseed: 2\nfeatures: {texture: {use: c}}",
		"mine.yaml":   "extends: second.yaml\nfeatures: {edges.cell: 4, hue: null}",
	}, "seed=3")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := s.Root.Flow(), "{seed: 3, features: {edges: {use: a, cell: 4}, texture: {use: c}}}"; got != want || s.Name != "mine" {
		t.Errorf("%s is %s, want %s", s.Name, got, want)
	}
}

func TestMistakesInExtending(t *testing.T) {
	for text, want := range map[string]string{
		"extends: mine.yaml":                    "extends itself",
		"extends: defualt":                      `mine.yaml:1:10: `,
		"extends: him-table":                    "is an experiment",
		"extends: default\nbase: default":       "with base",
		"extends: valid.yaml\nfeaturse: {a: b}": "mine.yaml:2:1: unknown key",
	} {
		_, err := loadFiles(t, map[string]string{"mine.yaml": text, "valid.yaml": pipelinetest.Valid})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: want %q in: %v", text, want, err)
		}
	}
}

func TestAnExtensionDropsTheBranchesThatItOverrulesUnlessItWritesOne(t *testing.T) {
	const changes = "extends: parent.yaml\nfeatures: {edges.cell: 8}\n"
	for text, want := range map[string]string{
		"":                      "[linear]",
		"branches.linear: null": "[]",
		"branches: {coarse: {features.edges.cell: 32}}": "[coarse]",
		"branches.coarse: {features.edges.cell: 32}":    "[linear rough coarse]",
		"branches.linear: {features.edges.cell: 4}":     "[linear rough]",
	} {
		s, err := loadFiles(t, map[string]string{"mine.yaml": changes + text, "parent.yaml": branched})
		if err != nil {
			t.Fatal(err)
		}
		p, err := s.Resolve(catalog)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, branch := range p.Branches {
			names = append(names, branch.Name)
		}
		if fmt.Sprint(names) != want {
			t.Errorf("%q leaves the branches %v, want %s", text, names, want)
		}
	}
}
