// Package cli is the command line of potts and potts-temporal, and nothing else:
// the work is in package potts, and the stages are in the potts-plugin-* programs.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/host/limits"
	"github.com/potts/potts/internal/shell"
)

// Exit statuses, beside 0.
const (
	exitFailure = 1
	exitMisuse  = 2
)

// A misuse is a mistake in the command line that cobra cannot see.
type misuse struct{ error }

// Potts runs the potts command, and returns its exit status.
func Potts() int {
	o := &options{}
	root := &cobra.Command{
		Use:     "potts",
		Short:   "Learn to label every pixel of an image from examples",
		Example: "  potts run                      train and score on synthetic scenes\n  potts run --data my-folder     train and score on your own images",
	}
	root.AddCommand(
		runCommand(o, nil),
		predictCommand(o, nil),
		evalCommand(o),
		checkCommand(o),
		compareCommand(),
		schemaCommand(o),
		initCommand(),
		paintCommand(o),
		pluginCommand(o),
		solveCommand(o),
		bridgeCommand(o),
		cacheCommand(),
		versionCommand(o),
	)
	return execute(root, o)
}

func execute(root *cobra.Command, o *options) int {
	if err := limits.Check(1); err != nil { // what follows already needs files and threads
		fmt.Fprintln(os.Stderr, root.Name()+":", err)
		return exitFailure
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once

	root.SilenceErrors, root.SilenceUsage = true, true
	o.register(root)
	o.registerCompletions(root)
	// Whatever fails before a command's own code runs is a mistake in the command line.
	started := false
	markStart(root, &started)

	command, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[misuse](err)
	switch limit := limits.Explain(err); {
	case err == nil:
		return 0
	case limit != nil:
		fmt.Fprintln(os.Stderr, root.Name()+":", limit)
	case misused || !started:
		fmt.Fprintf(os.Stderr, "%s: %v\nRun '%s --help' for its usage.\n", root.Name(), err, command.CommandPath())
		return exitMisuse
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, root.Name()+": interrupted")
	default:
		fmt.Fprintln(os.Stderr, root.Name()+":", err)
	}
	return exitFailure
}

func markStart(command *cobra.Command, started *bool) {
	if run := command.RunE; run != nil {
		command.RunE = func(c *cobra.Command, args []string) error {
			*started = true
			return run(c, shell.Expand(args))
		}
	}
	for _, child := range command.Commands() {
		markStart(child, started)
	}
}
