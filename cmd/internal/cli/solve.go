package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/problem"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/npy"
)

type solveFlags struct {
	solver, out   string
	dense, asJSON bool
}

func solveCommand(o *options) *cobra.Command {
	var f solveFlags
	command := &cobra.Command{
		Use:   "solve PROBLEM.uai|.npz --solver NAME",
		Short: "Minimise the energy in a UAI model or a NumPy grid",
		Example: "  potts solve grid.npz --solver expansion --out labels.npy\n" +
			"  potts solve model.uai --solver '{use: trws, iterations: 500}' --json",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), o, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&f.solver, "solver", "", "a solver's `name`, or a map with its options as in a pipeline")
	flags.StringVar(&f.out, "out", "", "write the labels to this `file`: an array if it ends in .npy, else text")
	flags.BoolVar(&f.dense, "dense", false, "replace a grid's edges by Gaussian kernels over its image, for meanfield")
	flags.BoolVar(&f.asJSON, "json", false, "print the figures as JSON")
	cobra.CheckErr(command.MarkFlagRequired("solver"))
	return command
}

func (f solveFlags) run(ctx context.Context, o *options, path string) error {
	written, err := yamlfile.ParseFlag("--solver", f.solver)
	err = cmp.Or(err, f.checkOut(path))
	if err != nil {
		return misuse{err}
	}
	file, err := problem.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	h, err := o.openHost(ctx)
	if err != nil {
		return err
	}
	defer h.Close()
	solver, err := file.Solver(catalog.Installed{Host: h}, written)
	if err != nil {
		return misuse{err}
	}
	answer, err := file.Solve(ctx, h, problem.Settings{Solver: solver, Threads: o.threads, Memory: int(o.memory), Dense: f.dense})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if f.out != "" {
		if err := atomicfile.Write(f.out, func(w io.Writer) error { return f.writeLabels(w, file.Shape, answer.Labels) }); err != nil {
			return err
		}
	}
	if f.asJSON {
		return printJSON(answer)
	}
	printAnswer(answer)
	return nil
}

// checkOut refuses to replace the problem, or to write text under the name of another format.
func (f solveFlags) checkOut(problemPath string) error {
	out, errOut := os.Stat(f.out)
	if in, errIn := os.Stat(problemPath); errOut == nil && errIn == nil && os.SameFile(in, out) {
		return fmt.Errorf("--out %s is the problem itself; choose another name", f.out)
	}
	if slices.Contains([]string{".npz", ".uai", ".gz", ".png", ".tif", ".tiff", ".jpg", ".bmp", ".json", ".csv", ".mat"}, f.outExtension()) {
		return fmt.Errorf("--out cannot write %s files; use .npy or .txt", f.outExtension())
	}
	return nil
}

func (f solveFlags) outExtension() string { return strings.ToLower(filepath.Ext(f.out)) }

// writeLabels writes an array, or text with a line for each row of a grid and one line for any other graph.
func (f solveFlags) writeLabels(w io.Writer, shape []int, labels []int32) error {
	if f.outExtension() == ".npy" {
		return npy.Write(w, shape, labels)
	}
	var line []byte
	for row := range slices.Chunk(labels, shape[len(shape)-1]) {
		line = line[:0]
		for _, label := range row {
			line = append(strconv.AppendInt(line, int64(label), 10), ' ')
		}
		line[len(line)-1] = '\n'
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

func printAnswer(a *problem.Answer) {
	fmt.Printf("energy      %.12g\n", a.Energy)
	if a.Bound != nil {
		fmt.Printf("bound       %.12g\n", *a.Bound)
	}
	if a.LogZ != nil {
		fmt.Printf("ln Z        %.8g\n", *a.LogZ)
	}
	ending := "stopped at the limit"
	if a.Converged {
		ending = "converged"
	}
	fmt.Printf("iterations  %d, %s\nseconds     %.4f\n", a.Iterations, ending, a.Seconds)
}
