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

// A Request is a batch for Forward or Backward.
type Request struct {
	Examples       []wire.Example
	Threads        int
	Want           energy.Want // of a solver
	Channels       []int32     // for a stage that selects; nil for all
	InputGradients []bool      // for Backward
}

// Timing splits a call's time into the stage's own and the cost of calling it.
type Timing struct{ Stage, Overhead time.Duration }

// Forward returns the stage's output for each example. The scope owns them.
func (c *Conn) Forward(ctx context.Context, scope *arena.Scope, s *Stage, request Request) ([]wire.Result, Timing, error) {
	return c.batch(ctx, scope, s, request, c.Client.Forward, &s.guesses.forward, checkOutput)
}

// Backward returns the gradients for each example. The scope owns them.
func (c *Conn) Backward(ctx context.Context, scope *arena.Scope, s *Stage, request Request) ([]wire.Result, Timing, error) {
	return c.batch(ctx, scope, s, request, c.Client.Backward, &s.guesses.backward, checkGradients)
}

type (
	pluginStream = grpc.BidiStreamingClient[protocol.HostMessage, protocol.PluginMessage]
	opener       = func(context.Context, ...grpc.CallOption) (pluginStream, error)
	checker      = func(*Stage, *Request, *wire.Example, *wire.Result) error
)

func (c *Conn) batch(ctx context.Context, scope *arena.Scope, s *Stage, request Request, open opener, guess *roomGuess, check checker) ([]wire.Result, Timing, error) {
	start := time.Now()
	stage, err := c.message(s)
	if err != nil {
		return nil, Timing{}, err
	}
	// After a failure the plugin may still be writing, so its rooms are never used again.
	sent, room := c.Arena.NewScope(), &rooms{scope: c.Arena.NewScope()}
	if c.Poison {
		room.poisoned = c.Arena.Memory
	}
	codec := &wire.Codec{Memory: c.Arena.Memory, Allocate: sent.Allocate, Receivable: room.hold}
	message := &protocol.Request{
		Stage: stage, Threads: int32(request.Threads), Examples: codec.SendExamples(request.Examples),
		Want: protocol.Want(request.Want), InputGradients: request.InputGradients,
	}
	if request.Channels != nil {
		message.Channels = &protocol.Channels{Indices: request.Channels}
	}
	pixels := 0
	for i := range request.Examples {
		pixels += request.Examples[i].Frame.Pixels()
	}
	message.Room, err = room.grant(guess.size(pixels, len(request.Examples)))
	if err != nil || codec.Err != nil {
		return nil, Timing{}, errors.Join(err, codec.Err)
	}
	reply, err := converse(ctx, open, message, room, nil)
	if err != nil {
		interruption := &Interruption{Err: err}
		for i := range request.Examples {
			interruption.Examples = append(interruption.Examples, request.Examples[i].Name)
		}
		return nil, Timing{}, interruption
	}
	sent.Release()
	defer scope.Adopt(room.scope)
	if failure := reply.Failure; failure != nil {
		name := ""
		if failure.Example >= 0 && int(failure.Example) < len(request.Examples) {
			name = request.Examples[failure.Example].Name
		}
		return nil, Timing{}, &Failure{name, Refusal(failure.Message)}
	}
	if len(reply.Results) != len(request.Examples) {
		return nil, Timing{}, &Failure{Err: fmt.Errorf("it gave %d results for %d examples", len(reply.Results), len(request.Examples))}
	}
	results := make([]wire.Result, len(reply.Results))
	for i, result := range reply.Results {
		e := &request.Examples[i]
		codec.ReceiveResult(result, e.Frame, &results[i])
		if codec.Err != nil {
			return nil, Timing{}, &Failure{e.Name, codec.Err}
		}
		if err := check(s, &request, e, &results[i]); err != nil {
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
