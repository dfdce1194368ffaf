package run

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/parallel"
)

// largestKept is the most bytes of a run's folder that the cache keeps whole.
// A larger run is labelled and scored again, from its cached training.
const largestKept = 128 << 20

// ownFiles are what a run writes. A folder that was left unfinished may hold more.
var ownFiles = []string{result.ModelFile, result.PipelineFile, result.MetricsFile, result.ResultsFile, result.ReportFile, result.VerdictsFile, result.Predictions}

// A keptFile is one file of a run's folder, as the cache holds it.
type keptFile struct {
	Path    string
	Content []byte
}

// key names the whole run in the cache.
func (r *Run) key() (cache.Key, error) {
	if r.Env.Cache == nil {
		return "", nil
	}
	covered := r.scored
	if r.Pipeline.Refit {
		covered = r.Data.All()
	}
	work, err := r.Trainer.Key(covered)
	if err != nil {
		return "", err
	}
	resolved, err := r.Pipeline.YAML()
	if err != nil {
		return "", err
	}
	classes, err := json.Marshal(r.Data.Classes)
	return cache.KeyOf(string(work), r.Pipeline.Name, string(resolved), r.Data.Name, string(classes), r.Split, strconv.FormatBool(r.folds != nil),
		strings.Join(r.Data.BandFiles, "\n")), err
}

// Cached reports whether the cache has the whole run.
func (r *Run) Cached() (bool, error) {
	key, err := r.key()
	_, found := r.Env.Cache.Get(key)
	return found, err
}

// reuse writes the run's folder from the cache. It returns nil if that lacks the run.
func (r *Run) reuse(key cache.Key) (*result.Result, error) {
	var files []keptFile
	if content, ok := r.Env.Cache.Get(key); !ok || cbor.Unmarshal(content, &files) != nil {
		return nil, nil
	}
	out, err := ClaimFolder(r.Out, r.Pipeline.Name)
	if err != nil {
		return nil, err
	}
	defer out.Release()
	failures := make([]error, len(files))
	parallel.For(r.Env.Threads, len(files), func(_, i int) {
		failures[i] = atomicfile.WriteBytes(filepath.Join(out.Path, filepath.FromSlash(files[i].Path)), files[i].Content)
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	found, err := result.Read(out.Path)
	if err != nil {
		return nil, err
	}
	found.Reused = true
	return found, out.Finish()
}

// keep puts a finished run's folder in the cache, if it can.
func (r *Run) keep(key cache.Key, path string) {
	if r.Env.Cache == nil {
		return
	}
	var files []keptFile
	size, folder := int64(0), os.DirFS(path)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if top, _, _ := strings.Cut(name, "/"); err != nil || entry.IsDir() || !slices.Contains(ownFiles, top) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		size += info.Size()
		if size > largestKept {
			return errors.ErrUnsupported
		}
		content, err := fs.ReadFile(folder, name)
		files = append(files, keptFile{name, content})
		return err
	})
	if err != nil {
		return
	}
	if content, err := cbor.Marshal(files); err == nil {
		r.Env.Cache.Put(key, content)
	}
}
