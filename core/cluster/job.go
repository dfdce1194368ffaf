package cluster

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"go.temporal.io/sdk/temporal"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/protocol"
)

// A task is one activity's work. Its paths are absolute.
type task struct {
	Needs programs

	Shard *shard
	Row   *row
}

// A shard is some images to label with the model in the job's folder.
type shard struct {
	Images []dataset.Listing
	Out    string
	Extras predict.Extras
	Moved  []string
}

// A row is one run, of the resolved pipeline in the task's own file.
type row struct {
	Name, DataName, Split, Out string
	Cache                      bool
}

// An outcome is what became of a task. Failures are the work's own, which another attempt would repeat.
type outcome struct {
	Labelled, Skipped int
	Areas             []predict.Area
	Reused            bool
	Failures          []string
}

// A folder holds one job's files.
type folder string

// MarshalText quotes the path, as Temporal's payloads hold only UTF-8.
func (f folder) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(f)), nil }

func (f *folder) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(string(text))
	*f = folder(path)
	return err
}

func (f folder) path(task int, kind string) string {
	return filepath.Join(string(f), fmt.Sprintf("%06d.%s", task, kind))
}

func (f folder) task(i int) string     { return f.path(i, "task") }
func (f folder) outcome(i int) string  { return f.path(i, "outcome") }
func (f folder) pipeline(i int) string { return f.path(i, "yaml") }
func (f folder) model() string         { return filepath.Join(string(f), "model.potts") }

// report leaves a task's outcome, unless that would bring back a folder that the client has removed.
func (f folder) report(i int, done outcome) error {
	if _, err := os.Stat(f.task(i)); err != nil {
		return err
	}
	return save(f.outcome(i), done)
}

// save uses gob, which unlike JSON keeps a file name that is not UTF-8.
func save[T task | outcome](path string, value T) error {
	return atomicfile.Write(path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) })
}

func load[T task | outcome](path string) (value T, err error) {
	content, err := os.ReadFile(path)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(content)).Decode(&value)
	}
	return value, err
}

// programs identifies, by content, all the code that a task's result depends on.
type programs struct {
	Host   string
	Stages []stageProgram
}

type stageProgram struct {
	Kind         protocol.Kind
	Name, Digest string
}

func programsOf(h *host.Host, p *pipeline.Pipeline) (found programs, err error) {
	found.Host, err = cache.Program()
	if err != nil {
		return found, err
	}
	steps := p.Steps
	for _, branch := range p.Branches {
		steps = slices.Concat(steps, branch.Pipeline.Steps)
	}
	for _, step := range steps {
		digest, _, err := pluginOf(h, step.Kind, step.Use)
		if err != nil {
			return found, err
		}
		found.Stages = append(found.Stages, stageProgram{step.Kind, step.Use, digest})
	}
	return found, nil
}

func pluginOf(h *host.Host, kind protocol.Kind, name string) (digest, path string, err error) {
	stage, err := h.Find(kind, name)
	if err != nil {
		return "", "", err
	}
	digest, err = stage.Plugin.Digest()
	return digest, stage.Plugin.Path, err
}

// check says how this machine's programs differ from those that are needed.
func (needed programs) check(h *host.Host) error {
	if own, err := cache.Program(); err != nil || own != needed.Host {
		return errors.Join(errors.New("its potts-temporal differs from the client's"), err)
	}
	for _, stage := range needed.Stages {
		digest, path, err := pluginOf(h, stage.Kind, stage.Name)
		if err != nil {
			return err
		}
		if digest != stage.Digest {
			return fmt.Errorf("its plugin %s differs from the client's", path)
		}
	}
	return nil
}

// refusal is the type of the error with which a worker ends a job that it must not do.
const refusal = "Refusal"

func isRefusal(err error) bool {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && failure.Type() == refusal
}
