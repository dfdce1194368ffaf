package sdktest

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
)

// local serves one stage from this process, through the real protocol.
type local struct {
	conn  remote.Conn
	info  *protocol.StageInfo
	calls atomic.Int32 // in progress
}

func serve(t testing.TB, stage sdk.Stage) *local {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	memory, err := arena.New()
	must(err)
	service, err := sdk.NewServer(memory.Memory, stage)
	must(err)
	l := &local{}
	server, listener := grpc.NewServer(grpc.StreamInterceptor(l.count)), bufconn.Listen(1<<16)
	protocol.RegisterStagesServer(server, service)
	go func() { _ = server.Serve(listener) }() // it ends with Stop
	client, err := grpc.NewClient("passthrough:stage", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
	must(err)
	t.Cleanup(func() {
		must(client.Close())
		server.Stop()
		if !l.Working() { // a stage that still runs would fault without its memory
			must(memory.Close())
		}
	})
	l.conn = remote.Conn{Client: protocol.NewStagesClient(client), Arena: memory}
	description, err := l.conn.Stages(t.Context())
	must(err)
	l.info = description.Stages[0]
	return l
}

func (l *local) count(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	l.calls.Add(1)
	defer l.calls.Add(-1)
	return handle(service, stream)
}

func (l *local) Call(ctx context.Context, do func(context.Context, *remote.Conn) error) error {
	return do(ctx, &l.conn)
}

// Stop has nothing to do: a stage sent under a new key is read afresh from its state.
func (*local) Stop() {}

func (l *local) Working() bool { return l.calls.Load() > 0 }
