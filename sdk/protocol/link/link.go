// Package link is what the two ends of a connection between host and plugin
// share. Both rest on hashicorp/go-plugin.
//
// A plugin's standard input is its lifeline. The host holds the other end and
// never writes, so the input ends exactly when the host does, however it ends.
package link

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/potts/potts/sdk/protocol"
)

// Handshake identifies a potts plugin and its protocol version to go-plugin.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion: protocol.Version, MagicCookieKey: "POTTS_PLUGIN", MagicCookieValue: "stages",
}

// Service names the one service that a plugin offers.
const Service = "stages"

// Window is the flow-control window of both sides. Fixing it stops gRPC from
// measuring the link, which costs a ping for nearly every message.
const Window = 1 << 24

// Plugins is the service as go-plugin wants it. server is nil in the host, which is dispensed a *grpc.ClientConn.
func Plugins(server protocol.StagesServer) plugin.PluginSet {
	return plugin.PluginSet{Service: stages{server: server}}
}

type stages struct {
	plugin.NetRPCUnsupportedPlugin
	server protocol.StagesServer
}

func (s stages) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	protocol.RegisterStagesServer(server, s.server)
	return nil
}

func (stages) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}
