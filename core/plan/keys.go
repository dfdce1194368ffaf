package plan

import (
	"encoding/json"
	"strconv"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/pipeline"
)

// Digests are hashes of all that training depends on beside the pipeline.
type Digests struct {
	// Setting covers the host's program, its kernels, the classes and the bands.
	Setting cache.Key
	// Data covers the images and masks of the training and validation splits.
	Data cache.Key
	// Steps cover each step's plugin, and the files that it reads.
	Steps map[*pipeline.Step]cache.Key
}

// Keys name the results of training in the cache before they are computed, each by all that it depends on.
type Keys struct {
	// own stands for a step apart from the data and its inputs, fitted for it as fitted
	// on its whole split, and outputs for what it then gives, which are held out where it has folds.
	own, fitted, outputs map[*pipeline.Step]cache.Key
	// Learner stands for the learner's result, and so for the whole of training.
	Learner cache.Key
}

// Keys derives the plan's keys.
func (p *Plan) Keys(digests Digests) (Keys, error) {
	k := Keys{own: map[*pipeline.Step]cache.Key{}, fitted: map[*pipeline.Step]cache.Key{}, outputs: map[*pipeline.Step]cache.Key{}}
	pipe := p.facts.Pipeline
	everything := []string{string(digests.Data)}
	for _, step := range pipe.Steps {
		params, err := json.Marshal(step.Params)
		if err != nil {
			return Keys{}, err
		}
		k.own[step] = cache.KeyOf(string(digests.Setting), string(digests.Steps[step]), strconv.FormatUint(pipe.Seed, 10), pipe.Effort.String(),
			step.Name, step.Kind.Word(), step.Use, step.Options, string(params), step.Start)
		parts := append([]string{string(k.own[step])}, step.In...)
		if p.facts.Steps[step].Fits {
			parts = append(parts, string(digests.Data), p.roles[step].Split.String())
		}
		for _, input := range Inputs(pipe, step) {
			parts = append(parts, string(k.outputs[input]))
		}
		k.fitted[step] = cache.KeyOf(parts...)
		k.outputs[step] = cache.KeyOf(string(k.fitted[step]), strconv.Itoa(p.roles[step].Folds))
		everything = append(everything, string(k.outputs[step]))
	}
	if learner := pipe.Learner; learner != nil {
		everything = append(everything, learner.Use, learner.Options, p.learnerSplit.String(), strconv.Itoa(pipe.Score.Cell))
	}
	k.Learner = cache.KeyOf(everything...)
	return k, nil
}

// Own stands for a step before it is fitted, whatever its inputs and the data.
func (k Keys) Own(step *pipeline.Step) cache.Key { return k.own[step] }

// Fit stands for a step as fitted with one fold, or [NoFold], held out.
func (k Keys) Fit(step *pipeline.Step, fold int) cache.Key {
	if fold == NoFold {
		return k.fitted[step]
	}
	return cache.KeyOf(string(k.outputs[step]), strconv.Itoa(fold))
}
