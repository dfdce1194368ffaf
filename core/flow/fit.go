package flow

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
)

// fitStage fits a stage on its pool, and on each fold's rest. pending are the stages not yet fitted.
func (p *Plan) fitStage(ctx context.Context, s *stage, pending []*stage) error {
	if !s.plugin.Info.Fits {
		return nil
	}
	if err := s.partition.findStrokes(p.examples(s.pool), p.pictures); err != nil {
		return err
	}
	p.memo.expect(p.readLater(s, pending), again, 0.3)
	whole, err := p.fitOnce(ctx, s, s.remote, wholePool)
	if err != nil {
		return err
	}
	// Folds take the options that the whole pool gave, so that their outputs have its shape.
	unfitted := remote.NewStage(s.plugin.Info, whole.remote.Options, p.classes, s.remote.Parameters)
	for fold := range s.partition.folds {
		without, err := p.fitOnce(ctx, s, unfitted, fold)
		if err != nil {
			return fmt.Errorf("with fold %d of %d held out: %w", fold+1, s.partition.folds, err)
		}
		s.folds = append(s.folds, without)
	}
	s.fitted = whole
	return nil
}

// readLater lists the nodes that passes for the pending stages will compute.
func (p *Plan) readLater(current *stage, pending []*stage) map[*node]interest {
	var targets []*node
	for _, s := range pending {
		for _, input := range s.inputs {
			if !slices.Contains(pending, input) {
				targets = append(targets, p.node(input, view{truth: current.Kind == protocol.Kind_KIND_POTENTIAL}))
			}
		}
	}
	wanted := map[*node]interest{}
	for _, n := range targets {
		wanted[n] = again
		if _, selects := n.selector(); selects { // its samples are computed afresh from its inputs
			for _, input := range n.inputs {
				wanted[input] = again
			}
		}
	}
	delete(wanted, p.image) // pictures keeps it, in a quarter of the space
	return wanted
}

// A result is an outcome of training, as the cache keeps it.
type result struct {
	remote.Fitted
	Curves []Curve
	Took   time.Duration
}

// cached returns the cache's result for a key, or computes and stores it.
func (p *Plan) cached(name string, key cache.Key, compute func(*result) error) (result, error) {
	var r result
	if content, ok := p.cache.Get(key); ok && cbor.Unmarshal(content, &r) == nil {
		if p.record.Saved += r.Took; !slices.Contains(p.record.Cached, name) {
			p.record.Cached = append(p.record.Cached, name)
		}
		return r, nil
	}
	r = result{}
	start := time.Now()
	if err := compute(&r); err != nil || p.cache == nil {
		return r, err
	}
	r.Took = time.Since(start)
	content, err := cbor.Marshal(r)
	if err == nil {
		p.cache.Put(key, content)
	}
	return r, err
}

func (p *Plan) fitOnce(ctx context.Context, s *stage, unfitted *remote.Stage, fold int) (fitted, error) {
	r, err := p.cached(s.Name, p.keys.fit(s, fold), func(r *result) error { return p.callFit(ctx, s, unfitted, fold, r) })
	if err != nil {
		return fitted{}, err
	}
	if fold == wholePool {
		p.record.Curves = append(p.record.Curves, r.Curves...)
	}
	parameters, err := s.parameters(r.Parameters)
	if err != nil {
		return fitted{}, err
	}
	as, err := unfitted.Fitted(p.states, r.Options, r.State)
	if err != nil {
		return fitted{}, err
	}
	described, err := s.describe(ctx, as.With(parameters))
	if err != nil {
		return fitted{}, err
	}
	return described, p.checkReads(s, described.traits)
}

// checkReads makes sure that the channels which a fitted stage asks for exist.
func (f *Flow) checkReads(s *stage, traits *protocol.Traits) error {
	valid := len(traits.Reads) == 0 || len(traits.Reads) == len(s.In)
	for i := 0; valid && i < len(traits.Reads); i++ {
		read, channels := traits.Reads[i].Indices, f.shape(f.node(s.inputs[i], view{})).Channels
		valid = len(read) == 0 || slices.IsSorted(read) && read[0] >= 0 && int(read[len(read)-1]) < channels
	}
	if !valid {
		return fmt.Errorf("stage %s: plugin %s: its traits must list, for each input, ascending channels that the input has", s.Name, s.plugin.Plugin.Path)
	}
	return nil
}

func (p *Plan) callFit(ctx context.Context, s *stage, unfitted *remote.Stage, fold int, r *result) error {
	f := feed{Plan: p, stage: s, inputs: p.inputNodes(s, view{truth: true}), task: "fitting " + s.Name}
	f.train = s.partition.without(p.examples(s.pool), fold)
	if s.pool == trainPool {
		f.validation.examples = p.data.Validation
	}
	if fold != wholePool {
		f.task += fmt.Sprintf(", fold %d", fold+1)
	}
	data, err := f.describe()
	if err != nil {
		return err
	}
	defer p.progress(f.task, 1, 1)
	return s.call(ctx, func(ctx context.Context, conn *remote.Conn) error {
		r.Curves = nil // a restarted plugin records them again
		found, timing, err := conn.Fit(ctx, unfitted, remote.Training{
			Data: data, Threads: p.Threads,
			Pass: func(pull *protocol.Pull) iter.Seq2[remote.Batch, error] { return f.pass(ctx, pull) },
			Progress: func(step *protocol.Progress) {
				if step.Curve != "" {
					r.Curves = addPoint(r.Curves, s.Name, step.Curve, step.Value)
				} else if step.Done < step.Total {
					p.progress(f.task, int(step.Done), int(step.Total))
				}
			},
		})
		if p.clock.add(s.Name, timing); err == nil {
			r.Fitted = *found
		}
		return err
	})
}
