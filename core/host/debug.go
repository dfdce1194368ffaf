package host

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/potts/potts/core/host/launch"
)

// debugVariable names a plugin, with or without its prefix, to attach a debugger to.
const debugVariable = "POTTS_PLUGIN_DEBUG"

func (p *Plugin) launch() (*launch.Process, error) {
	options, name := p.host.options, p.Name()
	if name != prefix+strings.TrimPrefix(os.Getenv(debugVariable), prefix) {
		return launch.Start(p.host.life, p.Path, options)
	}
	options.Echo, options.Timeout = os.Stderr, math.MaxInt64 // a breakpoint is no hang
	process, err := launch.Start(p.host.life, p.Path, options)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(os.Stderr, "%s is process %[2]d. Attach a debugger (dlv attach %[2]d), then press Enter here.\n", name, process.ID())
	entered := make(chan struct{})
	go func() {
		defer close(entered)
		_, _ = bufio.NewReader(os.Stdin).ReadString('\n') // with no input there is nobody to wait for
	}()
	select {
	case <-entered:
	case <-p.host.life.Done():
	}
	return process, nil
}
