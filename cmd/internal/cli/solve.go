package cli

import (
	"bytes"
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
	evidence                   string
	out, marginals, persistent string
	asJSON                     bool
}

func solveCommand(o *options) *cobra.Command {
	var f solveFlags
	command := &cobra.Command{
		Use:   "solve PROBLEM.uai|.npz",
		Short: "Minimise the energy in a UAI model or a NumPy grid",
		Example: "  potts solve grid.npz --out labels.npy --marginals probabilities.npy\n" +
			"  potts solve model.uai --evidence model.uai.evid --solver '{use: trws, iterations: 500}' --json",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), o, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&f.Solver, "solver", "auto", "a solver's `name`, or a map with its options as in a pipeline")
	flags.StringVar(&f.evidence, "evidence", "", "fix the labels that this UAI evidence `file` gives")
	flags.BoolVar(&f.Dense, "dense", false, "replace a grid's edges by Gaussian kernels over its image")
	flags.StringVar(&f.out, "out", "", "write the labels to this `file`: an array if it ends in .npy, else text")
	flags.StringVar(&f.marginals, "marginals", "", "write each label's probability at each node to this `file`")
	flags.StringVar(&f.persistent, "persistent", "", "write to this `file` a 1 for each node whose label qpbo proved, and a 0 for the others")
	flags.BoolVar(&f.asJSON, "json", false, "print the figures as JSON")
	return command
}

func (f solveFlags) run(ctx context.Context, o *options, path string) error {
	if err := f.checkOutputs(path); err != nil {
		return misuse{err}
	}
	problem, err := potts.OpenProblem(path)
	if err != nil {
		return err
	}
	defer func() { _ = problem.Close() }() // it was only read
	f.Marginals = f.marginals != ""
	if f.evidence != "" {
		f.Evidence, err = potts.ReadEvidence(f.evidence)
		if err != nil {
			return err
		}
	}
	return o.withEngine(ctx, nil, potts.NoCache, func(engine *potts.Engine) error {
		solution, err := engine.Solve(ctx, problem, f.SolveOptions)
		if _, mistaken := errors.AsType[*potts.SolverError](err); mistaken {
			return misuse{err}
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return f.report(problem, solution)
	})
}

func (f solveFlags) report(problem *potts.Problem, solution *potts.Solution) error {
	if f.persistent != "" && solution.Persistent == nil {
		return misuse{errors.New("--persistent needs --solver qpbo, and a problem with two labels")}
	}
	err := errors.Join(
		writeArray(f.out, problem.Shape(), solution.Labels),
		writeArray(f.marginals, append(problem.Shape(), problem.Labels()), solution.Marginals),
		writeArray(f.persistent, problem.Shape(), solution.Persistent),
	)
	if err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(solution)
	}
	printSolution(solution)
	return nil
}

// checkOutputs refuses to replace an input or another output, or to write text under the name of another format.
func (f solveFlags) checkOutputs(problemPath string) error {
	type file struct{ role, path string }
	taken := []file{{"the problem itself", problemPath}, {"the evidence", f.evidence}}
	for _, out := range []file{{"--out", f.out}, {"--marginals", f.marginals}, {"--persistent", f.persistent}} {
		if out.path == "" {
			continue
		}
		if at := slices.IndexFunc(taken, func(other file) bool { return isSameFile(out.path, other.path) }); at >= 0 {
			return fmt.Errorf("%s %s is %s; choose another name", out.role, out.path, taken[at].role)
		}
		extension := strings.ToLower(filepath.Ext(out.path))
		if slices.Contains([]string{".npz", ".uai", ".gz", ".png", ".tif", ".tiff", ".jpg", ".bmp", ".json", ".csv", ".mat"}, extension) {
			return fmt.Errorf("%s cannot write %s files; use .npy or .txt", out.role, extension)
		}
		taken = append(taken, file{"also the file of " + out.role, out.path})
	}
	return nil
}

// isSameFile reports whether two paths name one file, which need not exist yet.
func isSameFile(a, b string) bool {
	same := func(a, b string) bool {
		first, errFirst := os.Stat(a)
		second, errSecond := os.Stat(b)
		return errFirst == nil && errSecond == nil && os.SameFile(first, second)
	}
	return same(a, b) || filepath.Base(a) == filepath.Base(b) && same(filepath.Dir(a), filepath.Dir(b))
}

// writeArray writes a NumPy array, or text with a line for each run along the last axis. It writes nothing without a path.
func writeArray[T int32 | uint8 | float32](path string, shape []int, values []T) error {
	if path == "" {
		return nil
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if strings.EqualFold(filepath.Ext(path), ".npy") {
			return npy.Write(w, shape, values)
		}
		var line []byte
		for row := range slices.Chunk(values, shape[len(shape)-1]) {
			line = line[:0]
			for _, value := range row {
				line = append(strconv.AppendFloat(line, float64(value), 'g', -1, 32), ' ')
			}
			line[len(line)-1] = '\n'
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
		return nil
	})
}

func printSolution(s *potts.Solution) {
	fmt.Printf("energy      %.12g\n", s.Energy)
	if s.Bound != nil {
		fmt.Printf("bound       %.12g\n", *s.Bound)
		if *s.Gap == 0 {
			fmt.Println("gap         0, so the labels are the best")
		} else {
			fmt.Printf("gap         %.6g\n", *s.Gap)
		}
	}
	if s.Persistent != nil {
		fmt.Printf("persistent  %d of %d nodes\n", bytes.Count(s.Persistent, []byte{1}), len(s.Persistent))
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
