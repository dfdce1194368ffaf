// Package launch starts plugins and ends them: the host's side is [Start], and
// the plugin's is [Serve]. Both rest on hashicorp/go-plugin.
//
// A plugin's standard input is its lifeline. The host holds the other end and
// never writes, so the input ends exactly when the host does, however it ends.
package launch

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

// service names the one service that a plugin offers.
const service = "stages"

// window is the flow-control window of both sides. Fixing it stops gRPC from
// measuring the link, which costs a ping for nearly every message.
const window = 1 << 24

// stages adapts the service to go-plugin. server is nil in the host.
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
