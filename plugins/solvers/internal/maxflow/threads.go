package maxflow

import (
	"slices"

	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
)

// stripNodes is the fewest nodes that are worth a thread.
const stripNodes = 4 << 10

// strips divides ascending runs among as many threads as they can keep busy.
func strips(runs []run, threads int) [][]run {
	threads = max(1, min(threads, count(runs)/stripNodes))
	return slices.Collect(slices.Chunk(runs, max(1, (len(runs)+threads-1)/threads)))
}

func count(runs []run) (nodes int) {
	for _, r := range runs {
		nodes += int(r.to - r.from)
	}
	return nodes
}

// eachRun visits every run, strips in crew.
func eachRun(strips [][]run, visit func(run)) {
	crew.For(len(strips), len(strips), func(_, i int) {
		for _, r := range strips[i] {
			visit(r)
		}
	})
}

// eachPart visits n items in equal parts, on as many threads as the work on some number of chunks can keep busy.
func eachPart(threads, n, chunks int, visit func(from, to int)) {
	parts := max(1, min(threads, chunks*lanes.Chunk/stripNodes))
	crew.For(parts, parts, func(_, i int) { visit(i*n/parts, (i+1)*n/parts) })
}

// InParts visits some items in equal parts, on as many threads as the work on some number of chunks can keep busy.
func InParts[T any](threads int, items []T, chunks int, visit func([]T)) {
	eachPart(threads, len(items), chunks, func(from, to int) { visit(items[from:to]) })
}

// withSeams visits spans that cover [0, n), at once only if they are at least reach apart. First comes a
// part for each thread. Then come the seams between them, which also take in overlap of the parts on each side.
func withSeams(threads, n, reach, overlap int, visit func(worker, from, to int)) {
	parts := max(1, min(threads, n/(2*(reach+overlap))))
	crew.For(parts, parts, func(_, i int) { visit(i, i*n/parts+min(i, 1)*reach, (i+1)*n/parts) })
	crew.For(parts, parts-1, func(_, i int) {
		seam := (i + 1) * n / parts
		visit(i, seam-overlap, seam+reach+overlap)
	})
}

// itemsPerThread is how many nodes or edges are worth a thread that does little with each.
const itemsPerThread = 32 << 10

// sum adds up the parts of [0, n), in an order that does not depend on the threads.
func sum(threads, n int, part func(from, to int) float64) (total float64) {
	parts := make([]float64, n/itemsPerThread+1)
	crew.Spans(threads, n, itemsPerThread, func(_, from, to int) { parts[from/itemsPerThread] = part(from, to) })
	for _, value := range parts {
		total += value
	}
	return total
}
