package train

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/protocol"
)

const (
	// margin is the mean IoU, in points, that a cheaper branch may lose, and that any other must gain.
	margin = 1.0
	// On less data than this, a trial would cost as much as it could save.
	leastPixelsForTrial = 1.5 * quickTrainingPixels
	trialCacheBytes     = 256 << 20
)

// A trial trains the usual pipeline and its rivals with quick effort, and compares them on held-out pixels.
type trial struct {
	usual  *Trainer
	rivals []rival
	by     scorer
}

// A rival is a branch, with the points that it starts ahead of the usual pipeline.
type rival struct {
	name    string
	trainer *Trainer
	start   float64
}

// trialOnMasks has no rivals if there is too little data.
func (t *Trainer) trialOnMasks() trial {
	tr := trial{usual: t, by: byImage}
	if t.Pipeline.Effort != protocol.Effort_EFFORT_QUICK && pixelsOf(t.Data.Train) >= leastPixelsForTrial {
		tr.rivals = t.rivalBranches()
	}
	return tr
}

func (t *Trainer) rivalBranches() (rivals []rival) {
	hasDepth := slices.ContainsFunc(t.Data.Train, func(e *dataset.Example) bool { return e.Depth > 1 })
	for i, branch := range t.Pipeline.Branches {
		switch branch.Name {
		case pipeline.ForScribbles, pipeline.ForSpectra:
		case pipeline.ForSlices:
			if hasDepth { // it starts behind, as a flat network learns sooner and a short trial favours it
				rivals = append(rivals, rival{branch.Name, t.branches[i], -margin})
			}
		default:
			rivals = append(rivals, rival{branch.Name, t.branches[i], margin})
		}
	}
	return rivals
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
	case fair:
		return t.hold(ctx, t.trialOnMasks(), &s.record)
	default:
		return t.hold(ctx, t.trialOnScribbles(), &s.record)
	}
}

// hold returns the rival that ends farthest ahead after a standard error is taken off, or the usual pipeline if none does.
func (t *Trainer) hold(ctx context.Context, tr trial, record *Record) (*Trainer, error) {
	if len(tr.rivals) == 0 {
		return tr.usual, nil
	}
	start, shared := time.Now(), t.trialCache()
	defer func() { record.Trial = time.Since(start) }()
	part, err := t.dataFor(protocol.Effort_EFFORT_QUICK)
	if err != nil {
		return nil, err
	}
	usual, saved, err := t.try(ctx, tr.usual.Pipeline, part, shared, tr.by)
	if err != nil || usual == nil {
		return tr.usual, err
	}
	record.Saved = saved
	chosen, kept, farthest := tr.usual, -1, 0.0
	for _, r := range tr.rivals {
		tried, _, err := t.try(ctx, r.trainer.Pipeline, part, shared, tr.by)
		if err != nil {
			return nil, err
		}
		if tried == nil {
			continue
		}
		gain, standardError := tried.Gain(*usual)
		if lead := r.start + gain - standardError; lead > farthest {
			chosen, kept, farthest = r.trainer, len(record.Choices), lead
		}
		record.Choices = append(record.Choices, newChoice("branch", r.name, *tried, *usual, false))
	}
	if kept >= 0 {
		record.Choices[kept].Kept = true
	}
	return chosen, nil
}

// trialCache is never nil, since a branch has most of its fits in common with the pipeline.
func (t *Trainer) trialCache() Cache {
	if t.Cache == nil {
		return &cache.Memory{Limit: trialCacheBytes}
	}
	return t.Cache
}

// A scorer gives a trained session's held-out score, where a fair one can be had.
type scorer struct {
	isFair func(*session) (bool, error)
	score  func(*session, context.Context, heldOutTiles) (*score.Estimate, error)
	// folds gives every classifier folds if there is no validation split, even where no later stage needs them.
	folds bool
}

var (
	byImage = scorer{isFair: (*session).canJudge, score: (*session).scoreByImage}
	byPlace = scorer{isFair: (*session).holdsOutTwoClasses, score: (*session).scoreByPlace, folds: true}
)

// try returns a pipeline's held-out score after quick training on a part of the data, and the time that the cache saved.
// The score is nil if no fair one can be had. Optional steps are left out, to save time.
func (t *Trainer) try(ctx context.Context, p *pipeline.Pipeline, part *dataset.Dataset, shared Cache, by scorer) (*score.Estimate, time.Duration, error) {
	quick := *withoutOptional(p)
	quick.Effort = protocol.Effort_EFFORT_QUICK
	base := *t
	if by.folds && len(part.Validation) == 0 {
		base.ScoreOnFolds = func(infer.Tile) error { return nil }
	}
	trainer, err := base.with(ctx, &quick, shared)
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
