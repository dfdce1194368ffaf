package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/potts/potts"
	"github.com/potts/potts/core/paint"
)

func paintCommand(o *options) *cobra.Command {
	var (
		config    paint.Config
		port      int
		noBrowser bool
	)
	command := &cobra.Command{
		Use:   "paint FOLDER",
		Short: "Label images by painting in the browser, while a model learns from each stroke",
		Long: "Paint serves a page on this machine, prints its address and opens it.\n" +
			"Each stroke is saved at once in FOLDER/painted, as a mask that `potts run` reads. Your own images and masks are never changed.\n\n" +
			"To paint on another machine, run `potts paint FOLDER --port 8800 --no-browser` there and\n" +
			"`ssh -L 8800:127.0.0.1:8800 THAT-MACHINE` here, and open the printed address.",
		Example: "  potts paint my-photos",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if port < 0 || port > math.MaxUint16 {
				return misuse{fmt.Errorf("--port must be from 0 to %d, not %d", math.MaxUint16, port)}
			}
			server, err := paint.Listen(port)
			if err != nil {
				return err
			}
			defer server.Close()
			config.Folder, config.Engine = args[0], potts.Options{Plugins: o.plugins, Threads: o.threads, Memory: int(o.memory)}
			painter, err := paint.Open(command.Context(), config)
			if err != nil {
				return err
			}
			fmt.Println(server.Address())
			warn(painter.Notes())
			fmt.Fprintln(os.Stderr, "Strokes are saved as you paint. Press Ctrl-C to stop.")
			if !noBrowser {
				go openBrowser(server.Ticket())
			}
			err = server.Serve(command.Context(), painter)
			return errors.Join(err, painter.Close())
		},
	}
	flags := command.Flags()
	flags.IntVar(&port, "port", 0, "the port to serve on; by default a free one")
	flags.BoolVar(&noBrowser, "no-browser", false, "only print the address")
	flags.StringVar(&config.Out, "out", "", "the `folder` for strokes, the model and predictions; by default FOLDER/painted")
	flags.StringVar(&config.Pipeline, "pipeline", "default", "the pipeline to start with: a shipped `name` or a file")
	flags.StringArrayVar(&config.Sets, "set", nil, "replace the pipeline's value at a path, as `PATH=VALUE` (repeatable)")
	return command
}

func openBrowser(address string) {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	if browser.OpenURL(address) != nil {
		fmt.Fprintln(os.Stderr, "No browser could be started, so open the address above yourself.")
	}
}
