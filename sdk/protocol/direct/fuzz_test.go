package direct

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"net"
	"slices"
	"testing"
	"testing/synctest"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/potts/potts/sdk/protocol"
)

func packetOf(k kind, call uint32, content ...byte) []byte {
	whole, room := newPacket(k, call, len(content))
	copy(room, content)
	return whole
}

// promisesMuch reports whether a header gives a length that is allowed, but slow to make room for.
func promisesMuch(packets []byte) bool {
	for at := 0; at+headerSize <= len(packets); {
		size := binary.LittleEndian.Uint32(packets[at:])
		if size > 1<<16 {
			return size <= math.MaxInt32
		}
		at += headerSize + int(size)
	}
	return false
}

// Whatever a plugin writes before it dies, the host's call ends, and no goroutine is left.
func FuzzPacketsFromAPlugin(f *testing.F) {
	need, _ := (&protocol.PluginMessage{Message: &protocol.PluginMessage_Need{Need: 8}}).MarshalVT()
	f.Add(slices.Concat(slices.Repeat(packetOf(next, 1, need...), 40), packetOf(end, 1)))
	f.Add(slices.Concat(packetOf(greeting, 0), packetOf(next, 2, need...), packetOf(backward+1, 1, 0xff)))
	f.Add(packetOf(next, 1, need...)[:headerSize+1])
	f.Add(slices.Repeat([]byte{0xff}, headerSize))
	f.Fuzz(func(t *testing.T, packets []byte) {
		if promisesMuch(packets) {
			t.Skip()
		}
		synctest.Test(t, func(t *testing.T) {
			host, plugin := net.Pipe()
			c := NewClient(host)
			go func() { _, _ = io.Copy(io.Discard, plugin) }()
			_, _ = plugin.Write(packetOf(greeting, 0))
			synctest.Wait()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			call := begin(ctx, t, c, protocol.Stages_Forward_FullMethodName, 1)
			go func() {
				_, _ = plugin.Write(packets)
				_ = plugin.Close()
			}()
			var err error
			for err == nil {
				_, err = call.Recv()
			}
			if code := status.Code(err); !errors.Is(err, io.EOF) && code != codes.Unavailable && code != codes.Internal {
				t.Errorf("the call ended with %v", err)
			}
		})
	})
}
