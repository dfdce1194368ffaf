package link

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// codec is protobuf without reflection for our messages, which a learner sends
// by the ten thousand. go-plugin's own go through the usual codec.
type codec struct{ encoding.CodecV2 }

// Codec is the codec of both ends.
func Codec() encoding.CodecV2 { return codec{encoding.GetCodecV2(proto.Name)} }

type generated interface {
	MarshalVT() ([]byte, error)
	UnmarshalVTUnsafe([]byte) error
}

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	if m, ok := message.(generated); ok {
		data, err := m.MarshalVT()
		return mem.BufferSlice{mem.SliceBuffer(data)}, err
	}
	return c.CodecV2.Marshal(message)
}

func (c codec) Unmarshal(data mem.BufferSlice, message any) error {
	if m, ok := message.(generated); ok {
		return m.UnmarshalVTUnsafe(data.Materialize())
	}
	return c.CodecV2.Unmarshal(data, message)
}
