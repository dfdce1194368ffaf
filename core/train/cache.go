package train

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// makeKeys hashes the programs and the data, unless there is no cache and so no result outlasts this training.
func (t *Trainer) makeKeys() (plan.Keys, error) {
	if t.Cache == nil {
		return t.Plan.Keys(plan.Digests{})
	}
	program, err := cache.Program()
	if err != nil {
		return plan.Keys{}, err
	}
	digests := plan.Digests{
		Setting: cache.KeyOf(append([]string{program, kernel.Path(), fmt.Sprint(t.Data.Bands)}, dataset.ClassNames(t.Data.Classes)...)...),
		Steps:   map[*pipeline.Step]cache.Key{},
	}
	// Training images set the levels, and what is fitted on them may stop early on validation.
	digests.Data, err = t.keyOfSplits(t.Data, imageAndMask)
	if err != nil {
		return plan.Keys{}, err
	}
	for _, in := range t.instances {
		binary, err := in.Plugin.Plugin.Digest()
		files, unreadable := t.filesKey(in, slices.Concat(t.Data.Train, t.Data.Validation))
		if err := cmp.Or(err, unreadable); err != nil {
			return plan.Keys{}, err
		}
		digests.Steps[in.Step] = cache.KeyOf(binary, string(files))
	}
	return t.Plan.Keys(digests)
}

// Key stands for the trained model together with its labels for some examples.
func (t *Trainer) Key(scored []*dataset.Example) (cache.Key, error) {
	keys, err := t.keys()
	if err != nil {
		return "", err
	}
	content, err := t.keyOfEach(scored, imageAndMask)
	parts := []string{string(keys.Learner), string(content)}
	for _, in := range t.instances {
		files, unreadable := t.filesKey(in, scored)
		parts, err = append(parts, string(files)), cmp.Or(err, unreadable)
	}
	for _, branch := range t.branches {
		key, failure := branch.Key(scored)
		parts, err = append(parts, string(key)), cmp.Or(err, failure)
	}
	return cache.KeyOf(parts...), err
}

func imageAlone(e *dataset.Example) (string, error) {
	image, err := e.ImageDigest()
	return e.Name + "\x00" + image, err
}

func imageAndMask(e *dataset.Example) (string, error) {
	image, err := imageAlone(e)
	mask, unreadable := e.MaskDigest()
	return image + mask, cmp.Or(err, unreadable)
}

// filesKey covers the files that a stage reads for the examples.
func (t *Trainer) filesKey(in exec.Instance, examples []*dataset.Example) (cache.Key, error) {
	if len(in.Traits.Files) == 0 {
		return "", nil
	}
	if !slices.ContainsFunc(in.Traits.Files, func(path string) bool { return strings.Contains(path, "{name}") }) {
		examples = examples[:min(len(examples), 1)] // all read the same files, which may be a network's weights
	}
	return t.keyOfEach(examples, func(e *dataset.Example) (string, error) { return infer.FilesDigest(in.Traits.Files, e) })
}

func (t *Trainer) keyOfSplits(data *dataset.Dataset, digest func(*dataset.Example) (string, error)) (cache.Key, error) {
	train, err := t.keyOfEach(data.Train, digest)
	validation, unreadable := t.keyOfEach(data.Validation, digest)
	return cache.KeyOf(string(train), string(validation)), cmp.Or(err, unreadable)
}

func (t *Trainer) keyOfEach(examples []*dataset.Example, digest func(*dataset.Example) (string, error)) (cache.Key, error) {
	digests, failures := make([]string, len(examples)), make([]error, len(examples))
	parallel.For(t.engine.Threads, len(examples), func(_, i int) { digests[i], failures[i] = digest(examples[i]) })
	return cache.KeyOf(digests...), cmp.Or(failures...)
}

// An outcome is what a Fit or the learner found, as the cache keeps it.
type outcome struct {
	remote.Fitted
	Curves []Curve
	Notes  []string
	Took   time.Duration
}

func (t *Trainer) recall(key cache.Key) (found outcome, ok bool) {
	if t.Cache == nil {
		return found, false
	}
	content, ok := t.Cache.Get(key)
	return found, ok && cbor.Unmarshal(content, &found) == nil
}

// cached returns the outcome that the cache has under any of the keys, or else computes it. It is then kept under all.
func (s *session) cached(name string, keys []cache.Key, compute func() (outcome, error)) (outcome, error) {
	for i, key := range keys {
		if found, ok := s.recall(key); ok {
			s.record.Saved += found.Took
			if !slices.Contains(s.record.Cached, name) {
				s.record.Cached = append(s.record.Cached, name)
			}
			return found, s.remember(keys[:i], found)
		}
	}
	start := time.Now()
	found, err := compute()
	if err != nil {
		return outcome{}, err
	}
	found.Took = time.Since(start)
	return found, s.remember(keys, found)
}

func (t *Trainer) remember(keys []cache.Key, found outcome) error {
	if t.Cache == nil || len(keys) == 0 {
		return nil
	}
	const rest = 1 << 16 // room for the curves and the like, so that a large state is copied only once
	content := bytes.NewBuffer(make([]byte, 0, len(found.State)+len(found.Options)+rest))
	err := cbor.MarshalToBuffer(found, content)
	for i := 0; err == nil && i < len(keys); i++ {
		t.Cache.Put(keys[i], content.Bytes())
	}
	return err
}
