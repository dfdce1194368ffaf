package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/testenv"
)

const small = "count=15,width=128,height=96,classes=2"

func TestPredictAndEvalRepeatTheRun(t *testing.T) {
	u := newUser(t, small)
	for name, sets := range map[string][]string{
		"drf":       nil,
		"ising":     {"--set", "potentials.smooth={use: ising}"},
		"threshold": {"--set", "output=site", "--set", "score.false_positives=2"},
	} {
		u.says(u.potts(append([]string{"run", "drf", "--data", data, "--out", name, "--split", "all"}, sets...)...), "building", "detection rate", "orientation")
		u.potts("predict", name+"/model.potts", "data/images", "--out", name+"-again/images", "--threads", "3")
		u.sameFiles(name+"/predictions", name+"-again")

		var again result.Metrics
		output, err := u.command("eval", name+"/model.potts", "--data", data, "--split", "all", "--json").Output()
		u.check(err)
		u.check(json.Unmarshal(output, &again))
		if first := u.metrics(name); again.MeanIoU != first.MeanIoU || *again.DetectionRate != *first.DetectionRate || first.MeanIoU < 60 {
			t.Errorf("%s: the run had a mean IoU of %v, and eval %v", name, first.MeanIoU, again.MeanIoU)
		}
	}
	u.says(string(u.read("ising/pipeline.yaml")), "use: ising")
	if got := *u.metrics("threshold").FalsePositives; got > 2 || got < 1.8 {
		t.Errorf("asked for 2 false positives an image, and got %v", got)
	}
}

func TestTheResolvedPipelineGivesTheSameLabels(t *testing.T) {
	u := newUser(t, small)
	u.potts("run", "drf", "--data", data, "--out", "first")
	u.potts("run", "first/pipeline.yaml", "--out", "second", "--no-cache")
	if first, second := u.metrics("first"), u.metrics("second"); first.MeanIoU != second.MeanIoU {
		t.Errorf("mean IoU was %v, then %v", first.MeanIoU, second.MeanIoU)
	}
}

// NFSv4 answers EBADF to an exclusive lock on a file that is not open for writing, and other file systems have no locks.
func TestLocksWorkOnNetworkFileSystems(t *testing.T) {
	tracer, err := exec.LookPath("strace")
	if err != nil || exec.Command(tracer, "true").Run() != nil {
		t.Skip("strace cannot be run")
	}
	u := newUser(t, small)
	for _, args := range [][]string{{"run", "drf", "--data", data, "--out", "out"}, {"predict", "out/model.potts", "data/images", "--out", "labels", "--areas"}} {
		command := u.command(args...)
		command.Path = tracer
		command.Args = append([]string{"strace", "-f", "-o", args[0] + ".trace", "-e", "trace=flock,openat", "-e", "inject=flock:error=EBADF"}, command.Args...)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	u.says(string(u.read("run.trace")), `UNFINISHED", O_RDWR`, "(INJECTED)")
	u.says(string(u.read("predict.trace")), `areas.lock", O_RDWR`)
}

func TestRefitChangesTheModelAndNotTheScores(t *testing.T) {
	u := newUser(t, small)
	u.potts("run", "drf", "--data", data, "--out", "plain")
	u.potts("run", "drf", "--data", data, "--out", "refit", "--set", "refit=true")
	if plain, refit := u.metrics("plain"), u.metrics("refit"); plain.MeanIoU != refit.MeanIoU || !refit.Refit {
		t.Errorf("mean IoU is %v, and %v with a refit", plain.MeanIoU, refit.MeanIoU)
	}
	plain, err := model.Load(u.path("plain/model.potts"))
	u.check(err)
	refit, err := model.Load(u.path("refit/model.potts"))
	u.check(err)
	if slices.Equal(plain.Stages[2].Parameters[0].Alone, refit.Stages[2].Parameters[0].Alone) {
		t.Error("the classifier was not fitted again")
	}
	if plain.ClassBias == nil || !slices.Equal(plain.ClassBias, refit.ClassBias) || plain.InverseTemperature != refit.InverseTemperature {
		t.Errorf("the calibration is %v and %v, and after a refit %v and %v",
			plain.InverseTemperature, plain.ClassBias, refit.InverseTemperature, refit.ClassBias)
	}
}

func TestARunNeverOverwrites(t *testing.T) {
	u := newUser(t, small)
	u.says(u.potts("run", "drf", "--data", data), "runs/drf-1")
	u.says(u.potts("run", "drf", "--data", data), "runs/drf-2")
	before := u.read("runs/drf-1/model.potts")
	u.says(u.exits(1, "run", "drf", "--data", data, "--set", "seed=2", "--out", "runs/drf-1"), "never overwrites")
	u.says(u.exits(1, "run", "drf", "--data", data, "--out", "data"), "never overwrites")
	if !bytes.Equal(before, u.read("runs/drf-1/model.potts")) {
		t.Error("the model changed")
	}
}

func TestMistakesAreReportedBeforeAnyWork(t *testing.T) {
	u := newUser(t, "count=5,width=32,height=32,classes=3")
	const start = "version: 1\nclassifiers:\n  site: {use: logistic}\n"
	const field = start + "graph: {use: grid}\npotentials:\n  a: {use: evidence, in: site}\n  b: {use: ising}\n"
	for text, phrases := range map[string][]string{
		start + "sovler: {use: icm}\n":                           {"mine.yaml:4", `"solver"`},
		start + "  top: {use: logistik, in: site}\n":             {"mine.yaml:4", `"logistic"`},
		start + "  top: {use: logistic, in: sit}\n":              {"mine.yaml:4", `"site"`},
		start + "graph: {use: grid, cell: 2.7}\n":                {"mine.yaml:4", "2.7"},
		start + "features:\n  f: {use: quadratic, in: f}\n":      {"mine.yaml:5", "cycle"},
		field + "solver: {use: mincut}\n":                        {"mine.yaml:8", "expansion"},
		field + "solver: {use: icm}\nlearner: {use: likelihood}": {"mine.yaml:", "bp"},
	} {
		u.write("mine.yaml", []byte(text))
		u.says(u.exits(1, "run", "mine.yaml", "--data", data, "--out", "never"), phrases...)
		u.says(u.exits(1, "check", "mine.yaml", "--data", data), phrases...)
	}
	if _, err := os.Stat(u.path("never")); err == nil {
		t.Error("a folder was made")
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	u := newUser(t, small)
	u.potts("run", "drf", "--data", data, "--out", "good")
	u.write("cut.potts", u.read("good/model.potts")[:900])
	u.says(u.exits(1, "predict", "cut.potts", "data/images", "--out", "x"), "cut.potts", "damaged")

	name := u.named("test", 1)
	u.write("data/masks/"+name, u.read("data/images/"+name))
	u.says(u.exits(1, "check", "drf", "--data", data), "masks/"+name)
	u.says(u.exits(1, "run", "drf", "--data", data), "masks/"+name)
	u.check(os.Remove(u.path("data/masks/" + name)))
	u.says(u.exits(1, "run", "drf", "--data", data), name)
}

func TestWrongUseExitsWith2(t *testing.T) {
	u := newUser(t, "count=1,width=16,height=16")
	for _, args := range [][]string{
		{"rnu"}, {"run", "a", "b"}, {"run", "--split", "tset"}, {"run", "--threads", "0"}, {"run", "--memory", "lots"},
		{"eval", "model.potts"}, {"predict", "model.potts", "a.png"}, {"predict", "m", "a", "--out", "b", "--shard", "0/2"},
	} {
		u.says(u.exits(2, args...), "--help")
	}
}

func TestTheDRFFindsStructuresInPhotographs(t *testing.T) {
	structures := testenv.Shared(t, "msrc21/structures.yaml")
	u := newUser(t, "count=1,width=16,height=16")
	u.potts("run", "drf", "--data", structures, "--split", "validation", "--out", "drf")
	if m := u.metrics("drf"); *m.DetectionRate < 72 || *m.FalsePositives > 20 {
		t.Errorf("it detects %v%% at %v false positives an image", *m.DetectionRate, *m.FalsePositives)
	}
}

func TestAMistypedSubcommandAndAnEmptyPathAreMisuse(t *testing.T) {
	u := newUser(t, "count=5,width=16,height=16")
	u.says(u.exits(2, "plugin", "lsit"), `unknown command "lsit"`)
	u.says(u.exits(2, "predict", "model.potts", "photos", "--out", ""), "--out is empty")
	u.says(u.exits(2, "run", "--data", ""), "it is empty")
}

func TestAClassifierThatSetAddsCanBeTheOutput(t *testing.T) {
	u := newUser(t, "count=5,width=16,height=16")
	u.says(u.potts("check", "drf", "--data", data, "--set", "classifiers.trees={use: forest, in: structure}", "--set", "output=trees"), "forest")
}
