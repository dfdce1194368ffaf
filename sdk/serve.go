package sdk

import (
	"fmt"
	"os"

	"github.com/potts/potts/sdk/internal/serve"
	"github.com/potts/potts/sdk/protocol"
)

// Serve offers the stages to the host that started this program, until that host ends.
// It does not return. What the stages print is shown only beside an error.
func Serve(stages ...Stage) {
	err := serve.Run(func(memory []byte) (protocol.StagesServer, error) { return NewServer(memory, stages...) })
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
