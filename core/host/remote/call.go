package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A Job is a batch for Forward or Backward.
type Job struct {
	Examples       []wire.Example
	Threads        int
	Want           energy.Want // of a solver
	Channels       []int32     // for a stage that selects; nil for all
	InputGradients []bool      // for Backward
}

// Timing splits a call's time into the stage's own and the cost of calling it.
type Timing struct{ Stage, Overhead time.Duration }

// Forward returns the stage's output for each example. The scope owns them.
func (c *Conn) Forward(ctx context.Context, scope *arena.Scope, s *Stage, job Job) ([]wire.Result, Timing, error) {
	return c.batch(ctx, scope, s, job, c.Client.Forward, &s.guesses.forward, checkOutput)
}

// Backward returns the gradients for each example. The scope owns them.
func (c *Conn) Backward(ctx context.Context, scope *arena.Scope, s *Stage, job Job) ([]wire.Result, Timing, error) {
	return c.batch(ctx, scope, s, job, c.Client.Backward, &s.guesses.backward, checkGradients)
}

type (
	pluginStream = grpc.BidiStreamingClient[protocol.HostMessage, protocol.PluginMessage]
	opener       = func(context.Context, ...grpc.CallOption) (pluginStream, error)
	checker      = func(*Stage, *Job, *wire.Example, *wire.Result) error
)

func (c *Conn) batch(ctx context.Context, scope *arena.Scope, s *Stage, job Job, open opener, guess *roomGuess, check checker) ([]wire.Result, Timing, error) {
	start := time.Now()
	stage, err := c.message(s)
	if err != nil {
		return nil, Timing{}, err
	}
	// After a failure the plugin may still be writing, so its rooms are never used again.
	sent, room := c.Arena.NewScope(), &rooms{scope: c.Arena.NewScope()}
	codec := &wire.Codec{Memory: c.Arena.Memory, Allocate: sent.Allocate, Receivable: room.hold}
	request := &protocol.Request{
		Stage: stage, Threads: int32(job.Threads), Examples: codec.SendExamples(job.Examples),
		Want: protocol.Want(job.Want), InputGradients: job.InputGradients,
	}
	if job.Channels != nil {
		request.Channels = &protocol.Channels{Indices: job.Channels}
	}
	pixels := 0
	for i := range job.Examples {
		pixels += job.Examples[i].Frame.Pixels()
	}
	request.Room, err = room.grant(guess.size(pixels, len(job.Examples)))
	if err != nil || codec.Err != nil {
		return nil, Timing{}, errors.Join(err, codec.Err)
	}
	reply, err := converse(ctx, open, request, room, nil)
	if err != nil {
		interruption := &Interruption{Err: err}
		for i := range job.Examples {
			interruption.Examples = append(interruption.Examples, job.Examples[i].Name)
		}
		return nil, Timing{}, interruption
	}
	sent.Release()
	defer scope.Adopt(room.scope)
	if failure := reply.Failure; failure != nil {
		name := ""
		if failure.Example >= 0 && int(failure.Example) < len(job.Examples) {
			name = job.Examples[failure.Example].Name
		}
		return nil, Timing{}, &Failure{name, Refusal(failure.Message)}
	}
	if len(reply.Results) != len(job.Examples) {
		return nil, Timing{}, &Failure{Err: fmt.Errorf("it gave %d results for %d examples", len(reply.Results), len(job.Examples))}
	}
	results := make([]wire.Result, len(reply.Results))
	for i, result := range reply.Results {
		e := &job.Examples[i]
		results[i] = codec.ReceiveResult(result, e.Frame)
		if codec.Err != nil {
			return nil, Timing{}, &Failure{e.Name, codec.Err}
		}
		if err := check(s, &job, e, &results[i]); err != nil {
			return nil, Timing{}, &Failure{e.Name, err}
		}
	}
	guess.learn(room.trim(), pixels)
	inStage := time.Duration(reply.StageNanoseconds)
	return results, Timing{inStage, time.Since(start) - inStage}, nil
}

// converse sends a request and serves the plugin until it replies. fit is nil outside Fit.
func converse(ctx context.Context, open opener, request *protocol.Request, room *rooms, fit *feeder) (*protocol.Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := open(ctx)
	if err != nil {
		return nil, err
	}
	next := &protocol.HostMessage{Message: &protocol.HostMessage_Request{Request: request}}
	for {
		// When Send says EOF, Recv has the reason.
		if next != nil {
			if err := stream.Send(next); err != nil && !errors.Is(err, io.EOF) {
				return nil, err
			}
		}
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil, &Failure{Err: errors.New("it ended the call without a reply")}
		} else if err != nil {
			return nil, err
		}
		switch m := message.Message.(type) {
		case *protocol.PluginMessage_Reply:
			return m.Reply, nil
		case *protocol.PluginMessage_Need:
			granted, err := room.answer(m.Need, max(len(request.Examples), 1))
			if err != nil {
				return nil, &Failure{Err: err}
			}
			next = &protocol.HostMessage{Message: &protocol.HostMessage_Room{Room: granted}}
		default:
			next, err = fit.answer(message)
			if err != nil {
				return nil, err
			}
		}
	}
}
