package direct

import (
	"os"
	"os/exec"
)

// Start starts cmd. Windows has no nameless sockets, so the client is nil, and all calls use gRPC.
func Start(cmd *exec.Cmd) (client *Client, stop func(), err error) {
	return nil, func() {}, cmd.Start()
}

// Inherited reports that the host passed no socket.
func Inherited() (*os.File, bool) { return nil, false }
