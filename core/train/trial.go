package train

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/protocol"
)

const (
	// A branch is taken if it loses less mean IoU than this, even when a standard error is added to the loss.
	bearableLoss = 1.0
	// On less data than this, a trial would cost as much as it could save.
	leastPixelsForTrial = 1.5 * quickTrainingPixels
	trialCacheBytes     = 256 << 20
)

// triesBranches reports whether there is data enough for a trial.
func (t *Trainer) triesBranches() bool {
	return t.Pipeline.Effort != protocol.Effort_EFFORT_QUICK && pixelsOf(t.Data.Train) >= leastPixelsForTrial
}

// chooseBranch returns a trainer for the branch that suits the data, or else the session's own.
func (s *session) chooseBranch(ctx context.Context) (*Trainer, error) {
	t := s.Trainer
	if len(t.branches) == 0 {
		return t, nil
	}
	// Masks alone are read, so the images need no levels.
	s.program = t.engine.NewProgram(t.Pipeline, t.instances, reader.New(s.data.Bands, intensity.Levels{}, 0))
	fair, err := s.canJudge()
	switch {
	case err != nil:
		return nil, err
	case !fair:
		return t.chooseForScribbles(ctx, &s.record)
	case !t.triesBranches() || !slices.ContainsFunc(t.Pipeline.Branches, isTried):
		return t, nil
	}
	return t.trial(ctx, &s.record)
}

func isTried(b pipeline.Branch) bool {
	return b.Name != pipeline.ForScribbles && b.Name != pipeline.ForSpectra
}

// branch is the trainer of the branch of that name, or nil.
func (t *Trainer) branch(name string) *Trainer {
	if i := slices.IndexFunc(t.Pipeline.Branches, func(b pipeline.Branch) bool { return b.Name == name }); i >= 0 {
		return t.branches[i]
	}
	return nil
}

// trialCache is never nil, since a branch has most of its fits in common with the pipeline.
func (t *Trainer) trialCache() Cache {
	if t.Cache == nil {
		return &cache.Memory{Limit: trialCacheBytes}
	}
	return t.Cache
}

// trial trains the pipeline and then its branches with quick effort. It returns
// a trainer for the best of the branches that surely do about as well, or else t.
func (t *Trainer) trial(ctx context.Context, record *Record) (*Trainer, error) {
	start, shared := time.Now(), t.trialCache()
	defer func() { record.Trial = time.Since(start) }()
	part, err := t.dataFor(protocol.Effort_EFFORT_QUICK)
	if err != nil {
		return nil, err
	}
	trunk, saved, err := t.try(ctx, t.Pipeline, part, shared, byImage)
	if err != nil || trunk == nil {
		return t, err
	}
	record.Saved = saved
	chosen, best, bestScore := t, -1, trunk
	for i, branch := range t.Pipeline.Branches {
		if !isTried(branch) || branch.Name == pipeline.ForSlices {
			continue
		}
		tried, _, err := t.try(ctx, branch.Pipeline, part, shared, byImage)
		if err != nil {
			return nil, err
		}
		if tried == nil {
			continue
		}
		gain, standardError := tried.Gain(*trunk)
		if gain-standardError > -bearableLoss && (best < 0 || gain > record.Choices[best].Gain) {
			chosen, best, bestScore = t.branches[i], len(record.Choices), tried
		}
		record.Choices = append(record.Choices, newChoice("branch", branch.Name, gain, standardError, false))
	}
	if i := t.slicesBranch(); i >= 0 {
		tried, _, err := t.try(ctx, t.Pipeline.Branches[i].Pipeline, part, shared, byImage)
		if err != nil {
			return nil, err
		}
		if tried != nil {
			// A short trial favours a flat network, which learns sooner.
			if gain, standardError := tried.Gain(*bestScore); gain-standardError > bearableLoss {
				chosen, best = t.branches[i], len(record.Choices)
			}
			gain, standardError := tried.Gain(*trunk)
			record.Choices = append(record.Choices, newChoice("branch", pipeline.ForSlices, gain, standardError, false))
		}
	}
	if best >= 0 {
		record.Choices[best].Kept = true
	}
	return chosen, nil
}

// slicesBranch is the place of the branch that ignores depth, or -1 if there is none or the images have no depth.
func (t *Trainer) slicesBranch() int {
	if !slices.ContainsFunc(t.Data.Train, func(e *dataset.Example) bool { return e.Depth > 1 }) {
		return -1
	}
	return slices.IndexFunc(t.Pipeline.Branches, func(b pipeline.Branch) bool { return b.Name == pipeline.ForSlices })
}

// A scorer gives a trained session's held-out score, where a fair one can be had.
type scorer struct {
	isFair func(*session) (bool, error)
	score  func(*session, context.Context, heldOutTiles) (*score.Estimate, error)
}

var (
	byImage = scorer{(*session).canJudge, (*session).scoreByImage}
	byPlace = scorer{(*session).holdsOutTwoClasses, (*session).scoreByPlace}
)

// try returns a pipeline's held-out score after quick training on a part of the data, and the time that the cache saved.
// The score is nil if no fair one can be had. Optional steps are left out, to save time.
func (t *Trainer) try(ctx context.Context, p *pipeline.Pipeline, part *dataset.Dataset, shared Cache, by scorer) (*score.Estimate, time.Duration, error) {
	quick := *withoutOptional(p)
	quick.Effort = protocol.Effort_EFFORT_QUICK
	trainer, err := t.with(ctx, &quick, shared)
	if err != nil {
		return nil, 0, err
	}
	s := &session{Trainer: trainer, data: part}
	release, err := s.start(ctx)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	if fair, err := by.isFair(s); err != nil || !fair {
		return nil, 0, err
	}
	if err := s.fitAndLearn(ctx); err != nil {
		return nil, 0, err
	}
	all, err := s.heldOut(math.MaxInt32)
	if err != nil {
		return nil, 0, err
	}
	estimate, err := by.score(s, ctx, all)
	return estimate, s.record.Saved, err
}

// scoreByImage is the mean IoU of whole masks, with a standard error over the images.
func (s *session) scoreByImage(ctx context.Context, all heldOutTiles) (*score.Estimate, error) {
	images, err := s.confusions(ctx, all)
	return new(meanIoU(images)), err
}

func withoutOptional(p *pipeline.Pipeline) *pipeline.Pipeline {
	for _, step := range p.Steps {
		if step.Optional && slices.Contains(p.Steps, step) {
			p = p.Without(step)
		}
	}
	return p
}
