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
	grid := pair(2.0, 10, 11, 0, 0)
	for content, z := range map[string]float64{
		uaiModel: 27.5 + 170 + 517.5 + 182 + 665,
		grid:     (math.Exp(-10) + math.Exp(-11)) * (1 + math.Exp(-2)),
	} {
		if a, complaint := solve(t, write(t, content), "--solver", "bp"); complaint != "" || math.Abs(*a.LogZ-math.Log(z)) > 1e-4 {
			t.Errorf("%+v %s, want ln Z = %v", a, complaint, math.Log(z))
		}
	}
}

// triple has one factor, over three variables.
const triple = "MARKOV 3 2 2 3 1 3 0 1 2 12  1 2 3 4 5 6  20 8 9 10 11 12"

func TestEvidenceAndMarginalsOfALargerFactor(t *testing.T) {
	folder := t.TempDir()
	labels, marginals := filepath.Join(folder, "labels.txt"), filepath.Join(folder, "marginals.npy")
	a, complaint := solve(t, write(t, triple), "--evidence", write(t, "1 1 1"), "--out", labels, "--marginals", marginals)
	if complaint != "" || math.Abs(a.Energy+math.Log(12)) > 1e-12 || *a.Gap != 0 || math.Abs(*a.LogZ-math.Log(48)) > 1e-5 {
		t.Fatalf("%+v %s", a, complaint)
	}
	got, shape, err := npy.ReadFile[float64](marginals)
	near := func(probability, sum float64) bool { return math.Abs(probability-sum/48) < 1e-5 }
	if err != nil || !slices.Equal(shape, []int{3, 3}) || !slices.EqualFunc(got, []float64{15, 33, 0, 0, 48, 0, 14, 16, 18}, near) {
		t.Errorf("marginals %v of shape %v, error %v", got, shape, err)
	}
	if text := string(must(os.ReadFile(labels))); text != "1 1 2\n" {
		t.Errorf("labels %q", text)
	}
}

func TestEverySolverSmoothsAVolumeOfCostsInNats(t *testing.T) {
	// Of three slices of one voxel, the middle one is a little likelier to have label 1, and the others very unlikely.
	cost := func(probability float64) float64 { return -math.Log(probability) }
	path := write(t, npz(save("unary", []int{3, 1, 1, 2}, cost(0.99), cost(0.01), cost(0.4), cost(0.6), cost(0.99), cost(0.01)), one("back")))
	for _, solver := range []string{"auto", "bp", "expansion", "icm", "meanfield", "mincut", "qpbo", "tree", "trws"} {
		if a, complaint := solve(t, path, "--solver", solver); complaint != "" || math.Abs(a.Energy-cost(0.99*0.4*0.99)) > 1e-12 {
			t.Errorf("%s: %+v %s", solver, a, complaint)
		}
	}
}

func TestRefusals(t *testing.T) {
	path := write(t, uaiModel)
	for want, args := range map[string][]string{
		"use auto, expansion or": {path, "--solver", "mincut"},
		"gives no marginals":     {path, "--solver", "trws", "--marginals", path + ".npy"},
		"also the file of --out": {path, "--out", path + ".npy", "--marginals", path + ".npy"},
		"needs --solver qpbo":    {path, "--persistent", path + ".npy"},
		"any evidence allow":     {path, "--solver", "icm", "--evidence", write(t, "2 0 1 1 2")},
		"auto, trws and bp take": {write(t, triple), "--solver", "expansion"},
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

func TestAutoSolvesWhatMincutCanInTheSameMemory(t *testing.T) {
	const side, memory = 400, "180MB"
	unary := save("unary", []int{side, side, 2}, slices.Repeat([]float64{2, 1}, side*side)...)
	if a, complaint := solve(t, write(t, npz(unary, one("right"), one("down"))), "--memory", memory); complaint != "" || a.Energy != side*side || *a.Gap != 0 {
		t.Errorf("%+v %s", a, complaint)
	}
	repelling := write(t, npz(unary, one("right"), save("down", []int{1}, -1.0)))
	if _, complaint := solve(t, repelling, "--memory", memory); !strings.Contains(complaint, "raise it with --memory") {
		t.Errorf("edges that no cut can take gave %q", complaint)
	}
}

func TestKnownAnswers(t *testing.T) {
	for _, known := range []struct {
		file, solver    string
		energy, allowed float64
	}{
		{"energies/uai/segmentation-2a.uai", "auto", 56.037, 0.0005},
		{"energies/uai/segmentation-2b.uai", "auto", 24.234, 0.0005},
		{"energies/uai/segmentation-21a.uai", "auto", 312.760, 0.0005},
		{"energies/uai/segmentation-21b.uai", "auto", 380.393, 0.0005},
		{"energies/uai/objects.uai", "auto", 237.894, 0.0005},
		{"energies/uai/spin-glass-a.uai", "auto", -387.895, 0.0005},
		{"energies/uai/spin-glass-b.uai", "auto", -695.825, 0.0005},
		{"energies/uai/segmentation-21a.uai", "expansion", 312.760, 0.31},
		{"energies/uai/segmentation-21b.uai", "expansion", 380.393, 0.38},
		{"energies/grids/binary-weak.npz", "mincut", 32254704, 0},
		{"energies/grids/binary-strong.npz", "mincut", 42650408, 0},
		{"energies/grids/scene-a.npz", "expansion", 11185532, 5592},
		{"energies/grids/scene-b.npz", "expansion", 11489493, 5744},
		{"energies/grids/scene-c.npz", "expansion", 7353412, 3676},
	} {
		a, complaint := solve(t, testenv.Shared(t, known.file), "--solver", known.solver)
		if complaint != "" || math.Abs(a.Energy-known.energy) > known.allowed {
			t.Errorf("%s: energy %v, want %v %s", known.file, a.Energy, known.energy, complaint)
		}
	}
}
