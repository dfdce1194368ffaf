package problem

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/npy"
)

// solve runs the command, and returns its answer or else what it complained of.
func solve(t *testing.T, path string, args ...string) (a Solution, complaint string) {
	t.Helper()
	folder := testenv.Binaries(t)
	command := exec.Command(filepath.Join(folder, "potts"), append([]string{"solve", path, "--json"}, args...)...)
	var stderr strings.Builder
	command.Env, command.Stderr = append(os.Environ(), "POTTS_CACHE_DIR="+t.TempDir()), &stderr
	if out, err := command.Output(); err == nil {
		check(json.Unmarshal(out, &a))
		return a, ""
	}
	return a, "failed: " + stderr.String()
}

func write(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "problem")
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestMincutIsExactBeyondFloat32(t *testing.T) {
	const large = 1 << 40
	path := write(t, pair[int64](4*large, 0, large, large+1, 0))
	for _, name := range []string{"labels.npy", "labels.txt"} {
		a, complaint := solve(t, path, "--solver", "mincut", "--out", filepath.Join(filepath.Dir(path), name))
		if complaint != "" || a.Energy != large || *a.Bound != large {
			t.Fatalf("%+v %s", a, complaint)
		}
	}
	labels, shape, err := npy.ReadFile[int32](filepath.Join(filepath.Dir(path), "labels.npy"))
	text := must(os.ReadFile(filepath.Join(filepath.Dir(path), "labels.txt")))
	if err != nil || !slices.Equal(labels, []int32{1, 1}) || !slices.Equal(shape, []int{1, 2}) || string(text) != "1 1\n" {
		t.Errorf("labels %v of shape %v, text %q, error %v", labels, shape, text, err)
	}
}

func TestLogZIsThatOfTheFile(t *testing.T) {
	grid := pair(200.0, 1000, 1100, 0, 0) // in hundredths of a nat
	for content, z := range map[string]float64{
		uaiModel: 27.5 + 170 + 517.5 + 182 + 665,
		grid:     (math.Exp(-10) + math.Exp(-11)) * (1 + math.Exp(-2)),
	} {
		if a, complaint := solve(t, write(t, content), "--solver", "bp"); complaint != "" || math.Abs(*a.LogZ-math.Log(z)) > 1e-4 {
			t.Errorf("%+v %s, want ln Z = %v", a, complaint, math.Log(z))
		}
	}
}

func TestRefusals(t *testing.T) {
	path := write(t, uaiModel)
	for want, args := range map[string][]string{
		"use expansion or trws":  {path, "--solver", "mincut"},
		`"expansion"`:            {path, "--solver", "expanson"},
		"must be at least 1":     {path, "--solver", "{use: icm, iterations: 0}"},
		"is the problem itself":  {path, "--solver", "icm", "--out", path},
		"array named image":      {path, "--solver", "meanfield", "--dense"},
		"found no labelling":     {write(t, "MARKOV 1 2 1 1 0 2 0 0"), "--solver", "expansion"},
		"solvers cannot tell ap": {write(t, pair(1e300, 0, 1e299, 1e298, 0)), "--solver", "mincut"},
	} {
		if _, complaint := solve(t, args[0], args[1:]...); !strings.Contains(complaint, want) {
			t.Errorf("%v: got %q, want %q", args, complaint, want)
		}
	}
}

func TestAProblemTooLargeForTheBudgetIsRefusedFromItsHeader(t *testing.T) {
	path := write(t, shapes([]int{2000, 2000, 21}, []int{2000, 1999}, []int{1999, 2000}))
	_, complaint := solve(t, path, "--solver", "expansion", "--memory", "512MB")
	advice := regexp.MustCompile(`--memory (\d+MB)`).FindStringSubmatch(complaint)
	if advice == nil {
		t.Fatal(complaint)
	}
	// With that much it goes on to the costs, which this file lacks.
	if _, complaint := solve(t, path, "--solver", "expansion", "--memory", advice[1]); !strings.Contains(complaint, "unary is damaged") {
		t.Error(complaint)
	}
}

func TestKnownAnswers(t *testing.T) {
	for _, known := range []struct {
		file, solver    string
		energy, allowed float64
	}{
		{"uai/segmentation-2a.uai", "mincut", 56.037, 0.0005},
		{"uai/segmentation-2b.uai", "mincut", 24.234, 0.0005},
		{"uai/segmentation-21a.uai", "expansion", 312.760, 0.31},
		{"uai/segmentation-21b.uai", "expansion", 380.393, 0.38},
		{"grids/binary-weak.npz", "mincut", 32254704, 0},
		{"grids/binary-strong.npz", "mincut", 42650408, 0},
		{"grids/scene-a.npz", "expansion", 11185532, 5592},
		{"grids/scene-b.npz", "expansion", 11489493, 5744},
		{"grids/scene-c.npz", "expansion", 7353412, 3676},
	} {
		a, complaint := solve(t, testenv.Shared(t, "energies/"+known.file), "--solver", known.solver)
		if complaint != "" || math.Abs(a.Energy-known.energy) > known.allowed {
			t.Errorf("%s: energy %v, want %v %s", known.file, a.Energy, known.energy, complaint)
		}
	}
}
