// Package serve is a plugin's side of the connection: its start, its server and its end.
package serve

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/tap"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/direct"
	"github.com/potts/potts/sdk/protocol/link"
)

// Run runs a plugin's side, until the host ends.
func Run(newServer func(memory []byte) (protocol.StagesServer, error)) error {
	if os.Getenv(link.Handshake.MagicCookieKey) != link.Handshake.MagicCookieValue {
		return errors.New("this is a plugin, which potts starts itself: name its folder with --plugins, or try it with `potts plugin test`")
	}
	budget, err := strconv.Atoi(os.Getenv(link.BudgetVariable))
	if err != nil {
		budget = math.MaxInt // a host of an earlier version, which the handshake will turn away
	}
	link.TuneHeap(budget)
	memory, err := arena.Attach()
	if err != nil {
		return err
	}
	server, err := newServer(memory)
	if err != nil {
		return err
	}
	server = newFrugal(server, budget)
	// A host that has died must not cost the process its chance to clean up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	socketFolder := os.Getenv(plugin.EnvUnixSocketDir)
	if err := os.Mkdir(socketFolder, 0o700); err != nil {
		return err
	}
	defer removeSocket(socketFolder)
	go followHost(socketFolder)
	// go-plugin diverts output to a gRPC stream, which loses a dying plugin's last words.
	stdout, stderr := os.Stdout, os.Stderr
	restoreOutput := sync.OnceFunc(func() { os.Stdout, os.Stderr = stdout, stderr })
	if socket, ok := direct.Inherited(); ok {
		direct.Serve(socket, server, restoreOutput)
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: link.Handshake,
		Plugins:         link.Plugins(server),
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: stderr, DisableTime: true}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options,
				grpc.ForceServerCodecV2(link.Codec()), grpc.MaxRecvMsgSize(math.MaxInt32),
				grpc.StaticStreamWindowSize(link.Window), grpc.StaticConnWindowSize(link.Window),
				// Workers keep their grown stacks from call to call. go-plugin's own streams occupy two.
				grpc.NumStreamWorkers(uint32(runtime.GOMAXPROCS(0)+3)),
				grpc.InTapHandle(func(ctx context.Context, _ *tap.Info) (context.Context, error) {
					restoreOutput()
					return ctx, nil
				}),
			)...)
		},
	})
	return nil
}

// followHost ends the process when the lifeline does.
func followHost(socketFolder string) {
	_, _ = io.Copy(io.Discard, os.Stdin)
	removeSocket(socketFolder) // still there if the host died before it connected
	leave()
}

// removeSocket tries more than once, because go-plugin may be filling the folder at that moment.
func removeSocket(folder string) {
	for range 3 {
		if os.RemoveAll(folder) == nil {
			return
		}
	}
}
