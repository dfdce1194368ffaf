// Package remote makes the protocol's four calls on a plugin, with typed values,
// and trusts nothing that comes back.
package remote

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
)

// A Conn is a connection to a plugin that shares the arena.
type Conn struct {
	Client protocol.StagesClient
	Arena  *arena.Arena
	// Poison fills the room of each Forward and Backward with NaN, so that a value which the stage leaves unset shows.
	Poison bool
}

// A Stage is a configured stage, complete enough to send to a restarted plugin.
// It does not change; With, WithSetup and Fitted return new ones.
type Stage struct {
	Info       *protocol.StageInfo
	Options    string // a JSON object
	Classes    []string
	Parameters []*protocol.Values
	State      []byte // in the arena; nil before Fit

	// Inputs are the shapes of its inputs, without data; nil while the stages before it are not fitted.
	Inputs []*protocol.Field
	// Data is the profile of the training data, on which traits may depend; nil in prediction.
	Data *protocol.Data

	key     uint64
	guesses *roomGuesses
	sent    *sentOptions
	blobs   *blobStore
}

var lastKey atomic.Uint64

// NewStage returns a stage that is not yet fitted.
func NewStage(info *protocol.StageInfo, options string, classes []string, parameters []*protocol.Values) *Stage {
	return &Stage{
		Info: info, Options: options, Classes: classes, Parameters: parameters,
		key: lastKey.Add(1), guesses: new(roomGuesses), sent: new(sentOptions), blobs: new(blobStore),
	}
}

// With returns the stage with other parameters.
func (s *Stage) With(parameters []*protocol.Values) *Stage {
	changed := *s
	changed.Parameters = parameters
	return &changed
}

// WithSetup returns the stage with other Inputs and Data.
func (s *Stage) WithSetup(inputs []*protocol.Field, data *protocol.Data) *Stage {
	changed := *s
	changed.Inputs, changed.Data = inputs, data
	return &changed
}

// Fitted returns the stage with other options and a state, which is copied to the scope.
func (s *Stage) Fitted(scope *arena.Scope, options string, state []byte) (*Stage, error) {
	fitted := NewStage(s.Info, options, s.Classes, s.Parameters)
	fitted.Inputs, fitted.Data, fitted.blobs = s.Inputs, s.Data, s.blobs
	var err error
	fitted.State, err = arena.Make[byte](scope, len(state))
	if err != nil {
		return nil, err
	}
	copy(fitted.State, state)
	return fitted, nil
}

func (c *Conn) message(s *Stage) (*protocol.Stage, error) {
	sent := s.sent
	sent.once.Do(func() { sent.json, sent.blobs, sent.err = s.splitOptions(c.Arena) })
	if sent.err != nil {
		return nil, &Failure{Err: sent.err}
	}
	m := &protocol.Stage{
		Kind: s.Info.Kind, Name: s.Info.Name, OptionsJson: sent.json, Blobs: sent.blobs,
		Parameters: s.Parameters, Classes: s.Classes, Key: s.key, Inputs: s.Inputs,
	}
	if s.State != nil {
		m.State = &protocol.Array{}
	}
	if len(s.State) > 0 {
		block, _ := arena.Locate(c.Arena.Memory, s.State)
		m.State.Offset, m.State.Length = uint64(block.Offset), uint64(block.Size)
	}
	return m, nil
}

// A Failure is an error that a stage reported or an answer that broke the
// contract, as opposed to a lost connection.
type Failure struct {
	Example string // the name of the example at fault, if one was
	Err     error
}

// A Refusal is the cause of a [Failure] that the stage reported itself.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func (f *Failure) Error() string {
	if f.Example == "" {
		return f.Err.Error()
	}
	return "on " + f.Example + ": " + f.Err.Error()
}

func (f *Failure) Unwrap() error { return f.Err }

// An Interruption is a Forward or Backward call that ended without a reply.
type Interruption struct {
	Examples []string // the names of those in the batch
	Err      error
}

func (i *Interruption) Error() string {
	const mostNamed = 8
	names := strings.Join(i.Examples[:min(len(i.Examples), mostNamed)], " or ")
	if len(i.Examples) > mostNamed {
		names += fmt.Sprintf(" or one of %d more", len(i.Examples)-mostNamed)
	}
	return "on " + names + ": " + i.Err.Error()
}

func (i *Interruption) Unwrap() error { return i.Err }

// Traits has the plugin check the stage's options and state, and describe it under them.
func (c *Conn) Traits(ctx context.Context, s *Stage) (*protocol.Traits, error) {
	stage, err := c.message(s)
	if err != nil {
		return nil, err
	}
	description, err := c.Client.Describe(ctx, &protocol.DescribeRequest{Stage: stage, Data: s.Data})
	runtime.KeepAlive(s) // and with it the blobs
	if status.Code(err) == codes.InvalidArgument {
		return nil, &Failure{Err: Refusal(status.Convert(err).Message())}
	}
	if err != nil {
		return nil, err
	}
	traits := cmp.Or(description.Traits, &protocol.Traits{})
	if err := checkTraits(traits); err != nil {
		return nil, &Failure{Err: err}
	}
	return traits, nil
}

// Forget tells the plugin that it will not be sent these stages again.
func (c *Conn) Forget(ctx context.Context, stages []*Stage) error {
	request := &protocol.DescribeRequest{}
	for _, s := range stages {
		request.Forget = append(request.Forget, s.key)
	}
	_, err := c.Client.Describe(ctx, request)
	return err
}
