package cli

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/potts/potts"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/host/limits"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol/link"
)

// options are the flags that every command has.
type options struct {
	threads int
	plugins []string
	memory  byteSize
}

func (o *options) register(root *cobra.Command) {
	o.memory = potts.DefaultMemory
	flags := root.PersistentFlags()
	flags.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "how many processors to use; results do not depend on it")
	flags.StringArrayVar(&o.plugins, "plugins", nil, "a `folder` of further potts-plugin-* programs (repeatable)")
	flags.Var(&o.memory, "memory", "memory budget over all processes, such as 2GB; results do not depend on it")
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if o.threads < 1 {
			return fmt.Errorf("--threads must be at least 1, not %d", o.threads)
		}
		if asked := os.Getenv("POTTS_KERNELS"); asked != "" && asked != kernel.Path() {
			return fmt.Errorf("POTTS_KERNELS is %q, but the kernels in use are %s; unset it, or name portable or another kind that this processor has", asked, kernel.Path())
		}
		runtime.GOMAXPROCS(o.threads)
		if err := o.fitLimits(flags.Changed("memory")); err != nil {
			return err
		}
		link.TuneHeap(int(o.memory))
		return nil
	}
}

// fitLimits checks the system's limits, and lowers a memory budget that the user did not choose to fit them.
func (o *options) fitLimits(chosen bool) error {
	if err := limits.Check(o.threads); err != nil {
		return err
	}
	budget, err := limits.Budget{Bytes: int(o.memory), Least: leastMemory, Chosen: chosen}.Fit(o.threads)
	if err == nil && budget < int(o.memory) {
		fmt.Fprintf(os.Stderr, "note: the system's limit on memory (ulimit -v) leaves room for --memory %dMB; raise the limit for more\n", budget/1e6)
		o.memory = byteSize(budget)
	}
	return err
}

// openHost finds the plugins, in the given folders too. The caller closes the host.
func (o *options) openHost(ctx context.Context, folders ...string) (*host.Host, error) {
	return host.Open(ctx, host.Config{Folders: slices.Concat(o.plugins, folders), Threads: o.threads, Memory: int(o.memory)})
}

// withEngine runs work with the plugins, in the given folders too, and with progress bars if there is a terminal.
func (o *options) withEngine(ctx context.Context, folders []string, caching potts.Caching, work func(*potts.Engine) error) error {
	bars := newProgress()
	defer bars.close()
	engine, err := potts.Start(ctx, potts.Options{
		Plugins: slices.Concat(o.plugins, folders), Threads: o.threads, Memory: int(o.memory), Cache: caching, Progress: bars.update,
	})
	if err != nil {
		return err
	}
	defer engine.Close()
	return work(engine)
}

// withModel runs work with a saved model.
func (o *options) withModel(ctx context.Context, path string, sets []string, work func(*potts.Model) error) error {
	return o.withEngine(ctx, nil, potts.NoCache, func(engine *potts.Engine) error {
		m, err := engine.Open(path, sets...)
		if err != nil {
			return err
		}
		return work(m)
	})
}

// byteSize is a flag such as 512MB or 2GiB.
type byteSize int

const leastMemory = 100_000_000

func (s *byteSize) String() string { return humanize.IBytes(uint64(*s)) }
func (s *byteSize) Type() string   { return "size" }

func (s *byteSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size < leastMemory || size > 1<<50 {
		return fmt.Errorf("give a size of at least %s, such as 512MB or 4GB", humanize.Bytes(leastMemory))
	}
	*s = byteSize(size)
	return nil
}
