package remote

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A Batch is part of a pass over the data: whole examples, or samples.
type Batch struct {
	Examples []wire.Example

	Values []float32
	Labels []uint8
	Images []int32
	Total  int
}

// A Training is what a stage is fitted on.
type Training struct {
	Data    *protocol.Data
	Threads int
	// Pass yields the batches of one pass. Each need only last until the next is asked for.
	Pass func(*protocol.Pull) iter.Seq2[Batch, error]
	// Progress is told what the stage reports. It may be nil.
	Progress func(*protocol.Progress)
}

// Fitted is what Fit found.
type Fitted struct {
	Options    string // with derived options filled in
	State      []byte
	Parameters [][]float64
}

// A DataError is a failure of [Training].Pass: no fault of the stage being fitted.
type DataError struct{ error }

func (e DataError) Unwrap() error { return e.error }

// Fit fits the stage. The time that the host spends making batches is in neither part of the Timing.
func (c *Conn) Fit(ctx context.Context, s *Stage, training Training) (*Fitted, Timing, error) {
	start := time.Now()
	stage, err := c.message(s)
	if err != nil {
		return nil, Timing{}, err
	}
	room := &rooms{scope: c.Arena.NewScope()}
	feed := &feeder{Training: training, arena: c.Arena, sent: c.Arena.NewScope()}
	defer feed.endPass()
	request := &protocol.Request{Stage: stage, Threads: int32(training.Threads), Data: training.Data}
	request.Room, err = room.grant(1 << 16)
	if err != nil {
		return nil, Timing{}, err
	}
	reply, err := converse(ctx, c.Client.Fit, request, room, feed)
	if err != nil {
		return nil, Timing{}, err
	}
	defer room.scope.Release()
	if reply.Failure != nil {
		return nil, Timing{}, &Failure{Err: Refusal(reply.Failure.Message)}
	}
	codec := &wire.Codec{Memory: c.Arena.Memory, Receivable: room.hold}
	fitted := &Fitted{State: slices.Clone(wire.Receive[byte](codec, reply.Fitted.GetState()))}
	fitted.Options, err = s.fittedOptions(codec, reply.Fitted)
	for _, parameter := range reply.Fitted.GetParameters() {
		fitted.Parameters = append(fitted.Parameters, parameter.Values)
	}
	if err := errors.Join(err, codec.Err, checkFitted(s, fitted)); err != nil {
		return nil, Timing{}, &Failure{Err: err}
	}
	inStage := time.Duration(reply.StageNanoseconds)
	return fitted, Timing{inStage, time.Since(start) - inStage - feed.producing}, nil
}

// A feeder answers a fitting stage's requests for data.
type feeder struct {
	Training
	arena     *arena.Arena
	sent      *arena.Scope // the copies made for the batch in hand
	next      func() (Batch, error, bool)
	stop      func()
	producing time.Duration
}

func (f *feeder) endPass() {
	if f.stop != nil {
		f.stop()
	}
	f.sent.Release()
	f.next, f.stop = nil, nil
}

// answer returns the host's next message, or nil if none is due.
func (f *feeder) answer(message *protocol.PluginMessage) (*protocol.HostMessage, error) {
	if progress := message.GetProgress(); progress != nil {
		if f != nil && f.Progress != nil {
			f.Progress(progress)
		}
		return nil, nil
	}
	if f == nil || message.GetPull() == nil && (!message.GetMore() || f.next == nil) {
		return nil, &Failure{Err: fmt.Errorf("it sent a message out of turn: %v", message)}
	}
	start := time.Now()
	if pull := message.GetPull(); pull != nil {
		f.endPass()
		f.next, f.stop = iter.Pull2(f.Pass(pull))
	}
	f.sent.Release()
	batch, err, more := f.next()
	f.producing += time.Since(start)
	if err != nil {
		return nil, DataError{err}
	}
	codec := &wire.Codec{Memory: f.arena.Memory, Allocate: f.sent.Allocate}
	m := &protocol.Batch{End: !more, Examples: codec.SendExamples(batch.Examples)}
	if batch.Labels != nil {
		m.Samples = &protocol.Samples{
			Values: wire.Send(codec, batch.Values), Labels: wire.Send(codec, batch.Labels),
			Images: wire.Send(codec, batch.Images), Total: int64(batch.Total),
		}
	}
	return &protocol.HostMessage{Message: &protocol.HostMessage_Batch{Batch: m}}, codec.Err
}
