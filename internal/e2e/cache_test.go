package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// recomputed runs the DRF, and lists what it could not take from the cache, as `potts check` must have foreseen.
func (u user) recomputed(out string, args ...string) string {
	u.Helper()
	args = append([]string{"drf", "--data", data}, args...)
	var planned, done []string
	candidates := []string{"kernel", "site", "smooth", "learner", "scoring"}
	for line := range strings.Lines(u.potts(append([]string{"check"}, args...)...)) {
		if words := strings.Fields(line); len(words) > 0 && slices.Contains(candidates, words[0]) && words[len(words)-1] != "cached" {
			planned = append(planned, words[0])
		}
	}
	if output := u.potts(append([]string{"run", "--out", out}, args...)...); !strings.Contains(output, "came from the cache") {
		for _, stage := range u.metrics(out).Stages {
			if slices.Contains(candidates, stage.Name) && !stage.Cached {
				done = append(done, stage.Name)
			}
		}
		done = append(done, "scoring")
	}
	if !slices.Equal(planned, done) {
		u.Errorf("%s: check foresaw %v, and run did %v", out, planned, done)
	}
	return strings.Join(done, " ")
}

func TestEachEditRecomputesExactlyWhatDependsOnIt(t *testing.T) {
	u := newUser(t, small)
	// A copy of the programs, so that one can be changed.
	u.check(os.CopyFS(u.path("bin"), os.DirFS(u.bin)))
	u.bin = u.path("bin")
	swapMask := func(split string) func() {
		return func() { u.write("data/masks/"+u.named(split, 0), u.read("data/masks/"+u.named(split, 1))) }
	}
	rebuild := func(plugin string) func() {
		return func() {
			found, _ := filepath.Glob(u.path("bin/potts-plugin-" + plugin + "*"))
			name := "bin/" + filepath.Base(found[0])
			u.write(name, append(u.read(name), 0))
		}
	}
	const everything = "kernel site smooth learner scoring"
	for i, step := range []struct {
		edit func()
		set  string
		want string
	}{
		{want: everything},
		{want: ""},
		{edit: func() { u.check(os.Chtimes(u.path("data/masks/"+u.named("train", 0)), time.Now(), time.Now())) }, want: ""},
		{edit: swapMask("test"), want: "scoring"},
		{edit: swapMask("train"), want: everything},
		{set: "potentials.smooth.params={k: {min: 0.5}}", want: "smooth learner scoring"},
		{set: "classifiers.site.balance=0.5", want: "site learner scoring"},
		{edit: rebuild("potentials"), want: "smooth learner scoring"},
		{edit: rebuild("classifiers"), want: "site learner scoring"},
	} {
		if step.edit != nil {
			step.edit()
		}
		var args []string
		if step.set != "" {
			args = []string{"--set", step.set}
		}
		if got := u.recomputed(fmt.Sprint("run", i), args...); got != step.want {
			t.Errorf("step %d recomputed %q, want %q", i, got, step.want)
		}
	}
	u.sameFiles("run0", "run1")
	u.potts("run", "drf", "--data", data, "--out", "fresh", "--no-cache")
	u.sameFiles("fresh/predictions", "run8/predictions")
	if !bytes.Equal(u.read("fresh/model.potts"), u.read("run8/model.potts")) {
		t.Error("the cache gave another model than --no-cache")
	}
	u.says(u.potts("cache", "clear"), " 0 entries")
}

func TestAKilledRunResumesToTheSameModel(t *testing.T) {
	u := newUser(t, "count=40,width=160,height=120,classes=2")
	u.potts("run", "drf", "--data", data, "--out", "whole", "--no-cache")
	count := func(pattern string) int {
		found, _ := filepath.Glob(u.path(pattern))
		return len(found)
	}
	// Each attempt is killed one step further on than the last.
	points := []func() bool{func() bool { return true }}
	for entries := 1; entries <= 4; entries++ {
		points = append(points, func() bool { return count("cache/results/*") >= entries })
	}
	points = append(points, func() bool { return count("killed/predictions/*/*") > 0 }, func() bool { return count("killed/model.potts") > 0 })
	args := []string{"run", "drf", "--data", data, "--out", "killed"}
	finished := func() bool { return count("killed/metrics.json") > 0 && count("killed/UNFINISHED") == 0 }
	for _, reached := range points {
		command := u.command(args...)
		u.check(command.Start())
		for deadline := time.Now().Add(time.Minute); !reached() && !finished() && time.Now().Before(deadline); {
			time.Sleep(200 * time.Microsecond)
		}
		_, _ = command.Process.Kill(), command.Wait()
	}
	if !finished() {
		u.potts(args...)
	}
	u.sameFiles("whole/predictions", "killed/predictions")
	if !bytes.Equal(u.read("whole/model.potts"), u.read("killed/model.potts")) {
		t.Error("the resumed run has another model")
	}
}

func TestTheCacheKeepsOnlyWhatTheRunWrote(t *testing.T) {
	u := newUser(t, "count=5,width=32,height=32")
	u.write("first/UNFINISHED", nil)
	u.write("first/notes.txt", []byte("private"))
	u.potts("run", "drf", "--data", data, "--out", "first")
	u.says(u.potts("run", "drf", "--data", data, "--out", "second"), "came from the cache")
	u.check(os.Remove(u.path("first/notes.txt")))
	u.sameFiles("first", "second")
}
