package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/result"
)

// A bench knows where things are.
type bench struct{ bin, shared, python, scratch string }

func (b *bench) path(name string) string { return filepath.Join(b.scratch, name) }
func (b *bench) data(name string) string { return filepath.Join(b.shared, "data", name) }

// fresh returns a path that nothing has yet.
func (b *bench) fresh() string { return filepath.Join(must(os.MkdirTemp(b.scratch, "out")), "out") }

// A cost is what a command took, from its start to its end.
type cost struct {
	Seconds    float64
	CPUSeconds float64 // over all its processes, except on Windows
	Gigabytes  float64 // the peak over all its processes; 0 except on Linux
	Output     []byte
}

func measure(program string, args ...string) cost {
	var c cost
	var output, log bytes.Buffer
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = &output, &log
	start := time.Now()
	check(command.Start())
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for ticks := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-ticks:
			own, shared := resident(command.Process.Pid)
			c.Gigabytes = max(c.Gigabytes, own+shared)
		case err := <-ended:
			if err != nil {
				panic(fmt.Sprintf("%s: %v\n%s", command, err, &log))
			}
			c.Seconds, c.CPUSeconds, c.Output = time.Since(start).Seconds(), cpuSeconds(command), output.Bytes()
			return c
		}
	}
}

func cpuSeconds(ended *exec.Cmd) float64 {
	return (ended.ProcessState.UserTime() + ended.ProcessState.SystemTime()).Seconds()
}

var residentLine = regexp.MustCompile(`Rss(Anon|File|Shmem):\s*(\d+) kB`)

// resident is the memory of a process and its children, in gigabytes: what each
// has of its own, added up, and the shared file, which all map and so counts once.
func resident(pid int) (own, shared float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // the process may have ended
	for _, match := range residentLine.FindAllSubmatch(status, -1) {
		if size := float64(must(strconv.Atoi(string(match[2])))) * 1024 / 1e9; string(match[1]) == "Shmem" {
			shared = size
		} else {
			own += size
		}
	}
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))) {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			theirs, mapped := resident(must(strconv.Atoi(child)))
			own, shared = own+theirs, max(shared, mapped)
		}
	}
	return own, shared
}

func (b *bench) potts(args ...string) cost { return measure(filepath.Join(b.bin, "potts"), args...) }

// best is the quickest of several tries.
func best(tries int, try func() cost) cost {
	quickest := try()
	for range tries - 1 {
		if c := try(); c.Seconds < quickest.Seconds {
			quickest = c
		}
	}
	return quickest
}

// once measures something that several suites use, the first time that it is asked for.
func (b *bench) once(name string, try func() cost) (c cost) {
	path := b.path(name + ".json")
	if kept, err := os.ReadFile(path); err == nil {
		return parse[cost](kept)
	}
	c = try()
	check(os.WriteFile(path, must(json.Marshal(c)), 0o666))
	return c
}

func parse[T any](text []byte) (value T) {
	check(json.Unmarshal(text, &value))
	return value
}

// A trained is a run with nothing cached.
type trained struct {
	cost
	result.Metrics
	model string
}

func (t trained) perMegapixel() float64 { return t.PredictSeconds / t.Megapixels }

func (b *bench) train(name string, args ...string) trained {
	c := b.once(name, func() cost { return b.potts(append([]string{"run", "--no-cache", "--out", b.path(name)}, args...)...) })
	return trained{c, must(result.Read(b.path(name))).Metrics, filepath.Join(b.path(name), result.ModelFile)}
}

// scenes saves synthetic scenes, and returns their folder.
func (b *bench) scenes(count, width, height int) string {
	spec := fmt.Sprintf("synthetic:count=%d,width=%d,height=%d,seed=7", count, width, height)
	folder := b.path(fmt.Sprintf("scenes-%d-%d-%d", count, width, height))
	if _, err := os.Stat(filepath.Join(folder, dataset.FileName)); err != nil {
		must(dataset.WriteSynthetic(folder, spec))
	}
	return folder
}

func (b *bench) peer(script string, args ...string) cost {
	return measure(b.python, append([]string{"-B", filepath.Join(b.shared, "peers", script)}, args...)...)
}
