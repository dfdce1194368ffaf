package flow

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// seed derives the seed of a stage, or of the learner, from the pipeline's.
func (f *Flow) seed(name string) uint64 { return xxh3.HashStringSeed(name, f.pipeline.Seed) }

// seedFor derives a stage's seed for a piece from the image's content. Its name
// would not do: a copy of an image must get the same labels.
func (f *Flow) seedFor(s *stage, p piece) (uint64, error) {
	digest, err := p.example.ImageDigest()
	place := uint64(p.orientation) | uint64(p.frame.X)<<3 | uint64(p.frame.Y)<<32
	return xxh3.HashStringSeed(digest, f.seed(s.Name)+place), err
}

// keys name the results of training in the cache, each by all that it depends on.
type keys struct {
	// fits stand for stages as fitted alone, and outputs for what they then give:
	// held-out outputs where they have folds.
	fits, outputs map[*stage]cache.Key
	learner       cache.Key
}

func (k keys) fit(s *stage, fold int) cache.Key {
	if fold == wholePool {
		return k.fits[s]
	}
	return cache.KeyOf(string(k.outputs[s]), strconv.Itoa(fold))
}

func (p *Plan) makeKeys() error {
	if p.cache == nil || p.keys.fits != nil {
		return nil
	}
	program, err := cache.Program()
	if err != nil {
		return err
	}
	common := cache.KeyOf(program, kernel.Path(), fmt.Sprint(p.pipeline.Seed, p.Memory, p.data.Bands), strconv.Quote(strings.Join(p.classes, "\x00")))
	train, err := p.contentKey(p.data.Train)
	if err != nil {
		return err
	}
	validation, err := p.contentKey(p.data.Validation)
	if err != nil {
		return err
	}
	// Training images set the levels, and what is fitted on them may stop early on validation.
	data := cache.KeyOf(string(train), string(validation))
	k := keys{fits: map[*stage]cache.Key{}, outputs: map[*stage]cache.Key{}}
	var everything []string
	for _, s := range p.stages {
		if k.fits[s], err = p.stageKey(s, common, data, k.outputs); err != nil {
			return err
		}
		k.outputs[s] = cache.KeyOf(string(k.fits[s]), strconv.Itoa(s.partition.folds))
		everything = append(everything, string(k.outputs[s]))
	}
	if step := p.pipeline.Learner; step != nil {
		everything = append(everything, step.Use, step.Options, p.learnerPool.String(), strconv.Itoa(p.pipeline.Score.Cell))
	}
	k.learner = cache.KeyOf(append(everything, string(data))...)
	p.keys = k
	return nil
}

func (p *Plan) stageKey(s *stage, common, data cache.Key, outputs map[*stage]cache.Key) (cache.Key, error) {
	binary, err := s.plugin.Plugin.Digest()
	if err != nil {
		return "", err
	}
	params, err := json.Marshal(s.Params)
	if err != nil {
		return "", err
	}
	files, err := p.filesKey(s, slices.Concat(p.data.Train, p.data.Validation))
	parts := []string{string(common), binary, s.Name, s.Kind.Word(), s.Use, s.Options, string(params), s.Start, string(files)}
	if s.plugin.Info.Fits {
		parts = append(parts, string(data), s.pool.String())
	}
	for _, input := range s.inputs {
		parts = append(parts, string(outputs[input]))
	}
	return cache.KeyOf(parts...), err
}

// Key stands for the trained model together with its labels for some examples.
func (p *Plan) Key(scored []*dataset.Example) (cache.Key, error) {
	if err := p.makeKeys(); err != nil {
		return "", err
	}
	content, err := p.contentKey(scored)
	parts := []string{string(p.keys.learner), string(content)}
	for _, s := range p.stages {
		files, unreadable := p.filesKey(s, scored)
		parts, err = append(parts, string(files)), cmp.Or(err, unreadable)
	}
	return cache.KeyOf(parts...), err
}

func (p *Plan) contentKey(examples []*dataset.Example) (cache.Key, error) {
	return p.keyOfEach(examples, func(e *dataset.Example) (string, error) {
		image, err := e.ImageDigest()
		mask, unreadable := e.MaskDigest()
		return e.Name + "\x00" + image + mask, cmp.Or(err, unreadable)
	})
}

// filesKey covers the files that a stage reads for the examples.
func (p *Plan) filesKey(s *stage, examples []*dataset.Example) (cache.Key, error) {
	if len(s.traits.Files) == 0 {
		return "", nil
	}
	return p.keyOfEach(examples, s.filesDigest)
}

func (s *stage) filesDigest(e *dataset.Example) (digests string, err error) {
	for _, pattern := range s.traits.Files {
		digest, err := cache.File(strings.ReplaceAll(pattern, "{name}", strings.TrimSuffix(e.Name, path.Ext(e.Name))))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // the stage may never ask for it
			return "", err
		}
		digests += digest + ","
	}
	return digests, nil
}

// InputDigest is a hash of all that an example's labels depend on beside the
// model: its image, and the files that stages read for it.
func (f *Flow) InputDigest(e *dataset.Example) (string, error) {
	digest, err := e.ImageDigest()
	for _, s := range f.stages {
		if len(s.traits.Files) > 0 {
			files, unreadable := s.filesDigest(e)
			digest, err = string(cache.KeyOf(digest, files)), cmp.Or(err, unreadable)
		}
	}
	return digest, err
}

func (p *Plan) keyOfEach(examples []*dataset.Example, digest func(*dataset.Example) (string, error)) (cache.Key, error) {
	digests, failures := make([]string, len(examples)), make([]error, len(examples))
	parallel.For(p.Threads, len(examples), func(_, i int) { digests[i], failures[i] = digest(examples[i]) })
	return cache.KeyOf(digests...), cmp.Or(failures...)
}
