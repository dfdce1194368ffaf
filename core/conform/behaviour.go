package conform

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

func (s *suite) oddSizes(ctx context.Context) error {
	examples := []wire.Example{s.example(8, 1, 1), s.example(9, 1, 7), s.example(10, 9, 1), s.example(11, 2, 3), s.example(12, 37, 19)}
	if s.depth > 1 {
		examples = append(examples, unlabelled(s.labelledVolume(16, 5, 4, 1)), unlabelled(s.labelledVolume(17, 1, 1, 7)))
	}
	empty := s.example(18, 4, 3)
	empty.Valid = make([]uint8, empty.Frame.Pixels()) // no pixel has data
	examples = append(examples, empty)
	results, err := s.forward(ctx, s.fitted, examples...)
	if err != nil {
		return err
	}
	return s.checkMeaning(examples, results)
}

// repeats runs the unseen examples again, singly and in reverse, and wants the same bits.
func (s *suite) repeats(ctx context.Context, d *Driver, when string) error {
	for i, e := range slices.Backward(s.unseen) {
		results, err := s.forward(ctx, d, e)
		if err != nil {
			return fmt.Errorf("%s: %w", when, err)
		}
		if !packResult(results[0]).equal(packResult(s.outputs[i])) {
			return fmt.Errorf("its output for %s differs %s", e.Name, when)
		}
	}
	return nil
}

func (s *suite) determinism(ctx context.Context) error {
	if err := s.repeats(ctx, s.fitted, "from call to call; take random numbers from the call's seed"); err != nil {
		return err
	}
	fresh, fitted := *s.fresh, *s.fitted
	fresh.Threads, fitted.Threads = 3, 3
	if err := s.repeats(ctx, &fitted, "with the number of threads"); err != nil {
		return err
	}
	refitted, err := fresh.Fit(ctx, s.train, s.validation)
	if err != nil {
		return err
	}
	return s.repeats(ctx, refitted, "when it is fitted again, on more threads")
}

func (s *suite) restart(ctx context.Context) error {
	const when = "after a restart; all that Fit finds must be in its state"
	s.fitted.Plugin.Stop()
	restored, err := s.fitted.withState(ctx, s.fitted.Stage.Options, s.fitted.Stage.State)
	if err != nil {
		return fmt.Errorf("%s: %w", when, err)
	}
	return s.repeats(ctx, restored, when)
}

func (s *suite) selection(ctx context.Context) error {
	whole, e := s.outputs[0].Output.Field, s.unseen[0]
	if whole == nil {
		return errors.New("only a stage that gives a field can select")
	}
	every := func(step, n int) (indices []int32) {
		for i := (n - 1) % step; i < n; i += step {
			indices = append(indices, int32(i))
		}
		return indices
	}
	e.Cells = every(5, whole.Cells())
	channels := every(3, whole.Channels)
	results, err := s.fitted.Forward(ctx, remote.Request{Examples: []wire.Example{e}, Channels: channels})
	if err != nil {
		return err
	}
	return compareSelection(whole, results[0].Output.Field.Data, e.Cells, channels)
}

func compareSelection(whole *raster.Field, part []float32, cells, channels []int32) error {
	for i, got := range part {
		cell, channel := cells[i/len(channels)], channels[i%len(channels)]
		if want := whole.Vector(int(cell))[channel]; !near(float64(got), float64(want), 1e-3) {
			return fmt.Errorf("channel %d of cell %d is %g when selected, and %g in the whole field", channel, cell, got, want)
		}
	}
	return nil
}

// Grace is how long a stage may go on working after its call is cancelled.
var Grace = 5 * time.Second

// cancellation abandons a Fit at its first batch and a long Forward at once.
func (s *suite) cancellation(ctx context.Context) error {
	fitting, cancel := context.WithCancel(ctx)
	defer cancel()
	training, err := s.fresh.training(fitting, s.train, s.validation)
	if err != nil {
		return err
	}
	training.Pass = func(*protocol.Pull) iter.Seq2[remote.Batch, error] {
		cancel()
		return func(yield func(remote.Batch, error) bool) { yield(remote.Batch{}, fitting.Err()) }
	}
	_, _ = s.fresh.fit(fitting, training) // it fails, unless the stage reads no data

	running, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	_, _ = s.forward(running, s.fitted, slices.Repeat(s.unseen, 8)...) // it fails, unless the stage is quick

	const pause = 20 * time.Millisecond
	for waited := time.Duration(0); s.fitted.Plugin.Working(); waited += pause {
		if waited > Grace {
			return fmt.Errorf("it was still working %v after its call was cancelled; return the error of a pass, and check the call's Err in long loops", Grace)
		}
		time.Sleep(pause)
	}
	return s.repeats(ctx, s.fitted, "after a cancelled call")
}
