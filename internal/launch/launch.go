// Package launch holds what host and plugin must agree on to start and stay in touch.
package launch

import (
	"context"
	"math"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/potts/potts/internal/arena"
	"github.com/potts/potts/sdk/protocol"
)

// Handshake identifies a potts plugin and its protocol version to go-plugin.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion: protocol.Version, MagicCookieKey: "POTTS_PLUGIN", MagicCookieValue: "stages",
}

// Name is the one service that a plugin offers.
const Name = "stages"

// Stages adapts the service to go-plugin. Service is nil in the host.
type Stages struct {
	plugin.NetRPCUnsupportedPlugin
	Service protocol.StagesServer
}

// GRPCServer registers the service in a plugin.
func (s Stages) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	protocol.RegisterStagesServer(server, s.Service)
	return nil
}

// GRPCClient returns the host's [protocol.StagesClient].
func (Stages) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return protocol.NewStagesClient(conn), nil
}

// Serve runs a plugin's side.
func Serve(newServer func(memory []byte) (protocol.StagesServer, error)) error {
	memory, err := arena.Attach()
	if err != nil {
		return err
	}
	server, err := newServer(memory)
	if err != nil {
		return err
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: Handshake,
		Plugins:         plugin.PluginSet{Name: Stages{Service: server}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(math.MaxInt32))...)
		},
	})
	return nil
}
