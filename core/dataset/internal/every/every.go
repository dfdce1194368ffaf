// Package every applies a function to every element of a list.
package every

import (
	"runtime"

	"github.com/potts/potts/sdk/parallel"
)

// Map applies a function to each element.
func Map[T, U any](all []T, f func(T) U) []U {
	results := make([]U, len(all))
	for i, element := range all {
		results[i] = f(element)
	}
	return results
}

// InParallel calls do for 0 to n-1 on every core, and returns each call's error.
func InParallel(n int, do func(i int) error) []error {
	errs := make([]error, n)
	parallel.For(runtime.GOMAXPROCS(0), n, func(_, i int) { errs[i] = do(i) })
	return errs
}
