package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/npy"
)

type solveFlags struct {
	potts.SolveOptions
	out    string
	asJSON bool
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
	flags.StringVar(&f.Solver, "solver", "", "a solver's `name`, or a map with its options as in a pipeline")
	flags.StringVar(&f.out, "out", "", "write the labels to this `file`: an array if it ends in .npy, else text")
	flags.BoolVar(&f.Dense, "dense", false, "replace a grid's edges by Gaussian kernels over its image, for meanfield")
	flags.BoolVar(&f.asJSON, "json", false, "print the figures as JSON")
	cobra.CheckErr(command.MarkFlagRequired("solver"))
	return command
}

func (f solveFlags) run(ctx context.Context, o *options, path string) error {
	if err := f.checkOut(path); err != nil {
		return misuse{err}
	}
	problem, err := potts.OpenProblem(path)
	if err != nil {
		return err
	}
	defer func() { _ = problem.Close() }() // it was only read
	return o.withEngine(ctx, nil, potts.NoCache, func(engine *potts.Engine) error {
		solution, err := engine.Solve(ctx, problem, f.SolveOptions)
		if _, mistaken := errors.AsType[*potts.SolverError](err); mistaken {
			return misuse{err}
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return f.report(problem.Shape(), solution)
	})
}

func (f solveFlags) report(shape []int, solution *potts.Solution) error {
	if f.out != "" {
		if err := atomicfile.Write(f.out, func(w io.Writer) error { return f.writeLabels(w, shape, solution.Labels) }); err != nil {
			return err
		}
	}
	if f.asJSON {
		return printJSON(solution)
	}
	printSolution(solution)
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

func printSolution(s *potts.Solution) {
	fmt.Printf("energy      %.12g\n", s.Energy)
	if s.Bound != nil {
		fmt.Printf("bound       %.12g\n", *s.Bound)
	}
	if s.LogZ != nil {
		fmt.Printf("ln Z        %.8g\n", *s.LogZ)
	}
	ending := "stopped at the limit"
	if s.Converged {
		ending = "converged"
	}
	fmt.Printf("iterations  %d, %s\nseconds     %.4f\n", s.Iterations, ending, s.Seconds)
}
