package sdk

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/schema"
	"github.com/potts/potts/sdk/protocol/wire"
)

// server answers the protocol's four calls for a list of stages.
type server struct {
	protocol.UnimplementedStagesServer
	memory []byte
	stages []Stage
	infos  []*protocol.StageInfo
}

// NewServer returns the service that [Serve] runs, over the given shared memory.
// Only a program that hosts stages in its own process needs it.
func NewServer(memory []byte, stages ...Stage) (protocol.StagesServer, error) {
	s := &server{memory: memory, stages: stages}
	for _, stage := range stages {
		info, err := stage.definition.describe()
		if err != nil {
			return nil, err
		}
		info.Doc, info.StateVersion = stage.doc, stage.stateVersion
		s.infos = append(s.infos, info)
	}
	return s, nil
}

func (s *server) load(m *protocol.Stage) (instance, error) {
	for i, info := range s.infos {
		if info.Kind != m.GetKind() || info.Name != m.GetName() {
			continue
		}
		codec := wire.Codec{Memory: s.memory}
		state := wire.Receive[byte](&codec, m.State)
		var files schema.Files
		if len(m.Blobs) > 0 {
			files = schema.Files{}
		}
		for _, blob := range m.Blobs {
			files[blob.Option] = codec.ReceiveFiles(blob)
		}
		if codec.Err != nil {
			return nil, codec.Err
		}
		if state == nil && !info.Fits {
			state = []byte{} // as ready as it will ever be
		}
		return s.stages[i].definition.load(m, files, state)
	}
	return nil, fmt.Errorf("this plugin has no %s named %q", m.GetKind().Word(), m.GetName())
}

func (s *server) Describe(_ context.Context, request *protocol.DescribeRequest) (*protocol.Description, error) {
	if len(request.Forget) > 0 {
		for _, stage := range s.stages {
			stage.definition.forget(request.Forget)
		}
	}
	if request.Stage == nil {
		return &protocol.Description{Stages: s.infos}, nil
	}
	description := &protocol.Description{}
	err := guarded(func() error {
		stage, err := s.load(request.Stage)
		if err == nil {
			description.Traits = stage.traits(newSetup(request)).message()
		}
		return err
	})
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	return description, nil
}

// A turn is one call in progress.
type turn struct {
	*protocol.Request
	stage   instance
	call    Call
	reply   protocol.Reply
	example int32 // the one in hand, or -1
}

// converse reads the request, runs answer, and sends the reply.
func (s *server) converse(stream hostStream, answer func(*turn) error) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	t := &turn{Request: first.GetRequest(), example: -1}
	host := &conversation{stream: stream, memory: s.memory}
	host.addRoom(t.GetRoom())
	err = guarded(func() (err error) {
		if t.Request == nil {
			return errors.New("the host did not start with a request")
		}
		t.call = Call{Classes: len(t.Stage.GetClasses()), Threads: max(int(t.Threads), 1), host: host, want: energy.Want(t.Want)}
		if t.Channels != nil {
			t.call.channels = append([]int32{}, t.Channels.Indices...)
		}
		t.stage, err = s.load(t.Stage)
		if err != nil {
			return err
		}
		return answer(t)
	})
	if err != nil {
		t.reply.Results, t.reply.Failure = nil, &protocol.Failure{Message: err.Error(), Example: t.example}
	}
	t.reply.StageNanoseconds = host.inStage.Nanoseconds()
	return stream.Send(&protocol.PluginMessage{Message: &protocol.PluginMessage_Reply{Reply: &t.reply}})
}

// eachExample answers the examples one at a time, so that all can be decoded into the same memory.
func (t *turn) eachExample(compute func(*Call, *wire.Example) (wire.Result, error)) error {
	codec, e, call := t.call.host.codec(), new(wire.Example), new(Call)
	t.reply.Results = make([][]byte, len(t.Examples))
	for i, encoded := range t.Examples {
		receiveExample(codec, encoded, e)
		if err := cmp.Or(codec.Err, t.call.Err()); err != nil {
			return err
		}
		t.example, *call = int32(i), t.call
		call.Seed, call.Frame, call.Name, call.Path, call.Valid = e.Seed, e.Frame, e.Name, e.Path, e.Valid
		result, err := compute(call, e)
		if err != nil {
			return err
		}
		t.reply.Results[i] = codec.SendResult(&result, len(t.Examples)-i)
	}
	return codec.Err
}

// receiveExample decodes an example, and gives its graph the Parts that stages read.
func receiveExample(codec *wire.Codec, encoded []byte, e *wire.Example) {
	codec.ReceiveExample(encoded, e)
	if g := e.Graph; g != nil && g.Painting != nil && codec.Err == nil {
		g.Parts = g.Painting.Parts()
	}
}

func (s *server) Fit(stream hostStream) error {
	return s.converse(stream, func(t *turn) (err error) {
		t.call.Seed = t.Data.GetSeed()
		t.reply.Fitted, err = t.stage.fit(&t.call, newData(t.call.host, t.Data))
		return err
	})
}

func (s *server) Forward(stream hostStream) error {
	return s.converse(stream, func(t *turn) error { return t.eachExample(t.stage.forward) })
}

func (s *server) Backward(stream hostStream) error {
	return s.converse(stream, func(t *turn) error {
		return t.eachExample(func(c *Call, e *wire.Example) (wire.Result, error) {
			return t.stage.backward(c, e, t.InputGradients)
		})
	})
}
