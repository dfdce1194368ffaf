package train

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/protocol"
)

// Shares of the memory, in percent. What is kept affects speed alone.
const (
	decodedShare = 10 // of the whole budget, for images and masks between passes
	storeShare   = 40 // of what is spare, for fields between passes
)

// bytesPerStep is a generous guess at what a step adds to each pixel of a
// tile. It serves until the step has been fitted and its shape is known.
const bytesPerStep = 40

// smallFit is set aside even before any Fit knows its size, so that a small one is no cause for a second refusal.
const smallFit = 10_000_000

// reserveMemory refuses at once a training that would not keep to the budget.
// Otherwise it sets aside what the hungriest Fit will hold, and shares out the rest.
func (s *session) reserveMemory(ctx context.Context) error {
	fitting, err := s.fitMemory(ctx)
	if err != nil {
		return err
	}
	for _, in := range s.instances {
		if bytes := in.ResidentBytes(); bytes > exec.OrdinaryStates {
			s.foretold += bytes
		}
	}
	s.keep = exec.Keeping{Limit: math.MaxInt, Features: s.engine.KeepFields, Since: time.Now()}
	return s.hold(max(fitting, smallFit))
}

// coverAllBranches raises the figure in a trial's refusal to what the full training needs, whichever branch it takes.
// Any other error stays as it is.
func (s *session) coverAllBranches(ctx context.Context, err error) error {
	refusal, ok := errors.AsType[*exec.MemoryError](err)
	if !ok {
		return err
	}
	for _, t := range append([]*Trainer{s.Trainer}, s.branches...) {
		full := &session{Trainer: t, data: s.data}
		release, err := full.start(ctx)
		if err == nil {
			release()
		}
		if other, ok := errors.AsType[*exec.MemoryError](err); ok {
			refusal.Needed = max(refusal.Needed, other.Needed)
		}
	}
	return err
}

// holdStates sets more aside if the fitted stages' states have outgrown what was foretold.
func (s *session) holdStates() error {
	if s.states.Bytes() <= s.foretold {
		return nil
	}
	return s.hold(0)
}

// standing is the memory that no batch can have.
func (s *session) standing() int {
	return s.held + max(s.foretold, s.states.Bytes()) + s.keptDecoded()
}

// hold sets aside so many bytes for a Fit, unless as many are already.
func (s *session) hold(fitting int) error {
	largest, decoded := 0, 0
	for _, e := range s.data.All() {
		largest, decoded = max(largest, e.Box().Pixels()), max(decoded, reader.DecodedBytes(e))
	}
	// Until the steps are fitted, their sizes are a guess, which the probe and each pass then check.
	perPixel := 8*s.data.Bands + bytesPerStep*len(s.instances)
	s.probed = max(s.probed, perPixel*min(largest, exec.ProbeSide*exec.ProbeSide))
	s.held = max(s.held, int(exec.HeapOverhead*float64(fitting))+decoded+s.probed)
	tile := exec.Overhead * float64(min(largest*perPixel, plan.TileBytes))
	if err := s.allow(max(int(tile), exec.BatchBytes)); err != nil {
		return err
	}
	s.engine.MakeRoom(s.standing())
	s.unreserve()
	s.unreserve = s.engine.Reserve(s.standing())
	return nil
}

// holdForFit asks a stage again what its Fit will hold, now that its inputs are known.
func (s *session) holdForFit(ctx context.Context, in exec.Instance, profile *protocol.Data) error {
	described, err := in.Describe(ctx, in.Remote.WithSetup(profile.Inputs, profile))
	if err != nil {
		return err
	}
	return s.hold(int(described.Traits.FitMemory))
}

// keptDecoded is the most that images and masks take between passes.
func (s *session) keptDecoded() int {
	return min(s.engine.Memory*decodedShare/100, decodedBytes(s.data))
}

// allow leaves room for a batch of some size, by keeping fewer fields. It is an error if that is not enough.
func (s *session) allow(batch int) error {
	spare, err := s.engine.Spare("training", s.standing()+batch)
	if refusal, ok := errors.AsType[*exec.MemoryError](err); ok {
		// A larger budget would give more to decoded images too.
		others := refusal.Needed - s.keptDecoded()
		refusal.Needed = min(others*100/(100-decodedShare)+1, others+decodedBytes(s.data))
	}
	if err != nil {
		return err
	}
	s.keep.Limit = min(s.keep.Limit, spare*storeShare/100)
	s.engine.Store.Shrink(s.keep.Limit)
	return nil
}

// decodedBytes is the memory that keeping all images and masks would take.
func decodedBytes(data *dataset.Dataset) (bytes int) {
	for _, e := range data.All() {
		bytes += reader.DecodedBytes(e)
	}
	return int(exec.HeapOverhead * float64(bytes))
}

// fitMemory is the most that any stage says its Fit will hold.
func (s *session) fitMemory(ctx context.Context) (int, error) {
	most, profiles := 0, map[plan.Split]*protocol.Data{}
	for _, in := range s.instances {
		if !in.Plugin.Info.Fits {
			continue
		}
		split := s.Plan.Role(in.Step).Split
		if profiles[split] == nil {
			var err error
			profiles[split], err = s.newFeeder(split, folding{}, plan.NoFold, source{}).Profile()
			if err != nil {
				return 0, err
			}
			profiles[split].Effort = s.Pipeline.Effort
		}
		described, err := in.Describe(ctx, in.Remote.WithSetup(nil, profiles[split]))
		if err != nil {
			return 0, err
		}
		most = max(most, int(described.Traits.FitMemory))
	}
	return most, nil
}
