//go:build amd64 || arm64

package lanes

import "unsafe"

//go:noescape
func padVector(dst, src []float32, labels, width int)

//go:noescape
func decayVector(costs []float32)

//go:noescape
func lowerVector(rows []float32, scale float32, width int)

//go:noescape
func normaliseVector(dst, rows []float32, width int)

//go:noescape
func deductVector(dst, src, shares []float32, width int)

//go:noescape
func gatherVector(s *Stencil, points, table []float32, width int)

//go:noescape
func addOthersVector(s *Stencil, points, table, values, shares []float32, scale float32, width int)

//go:noescape
func encloseVector(s *Simplices, keys []uint64, weights, own, points []float32)

//go:noescape
func smoothVector(s *Stencil, table []float32, width int)

//go:noescape
func wholeVector(dst []int32, src []float32) uint32

//go:noescape
func scatterVector(s *Stencil, points, table []float32, width int)

//go:noescape
func largestBitsVector(values []float32) uint32

//go:noescape
func minOverRowsVector(out, in []float64, table []float32)

//go:noescape
func minOverColsVector(out, in []float64, table []float32)

//go:noescape
func minSumVector(p *Potts, r Run, scratch []float32) float64

//go:noescape
func sumProductVector(p *Potts, r Run, step float32, scratch []float32) float32

//go:noescape
func argMaxVector(places []int32, rows []float32, width int)

//go:noescape
func level32Vector(tails, heads, out, back unsafe.Pointer, chunks []int32, shift uint)

//go:noescape
func levelPairs32Vector(tails, heads, out, back unsafe.Pointer, chunks []int32, shift uint)

//go:noescape
func unsettled32Vector(masks []uint16, excess, out, back unsafe.Pointer, chunks []int32, offset int)

//go:noescape
func level64Vector(tails, heads, out, back unsafe.Pointer, chunks []int32, shift uint)

//go:noescape
func levelPairs64Vector(tails, heads, out, back unsafe.Pointer, chunks []int32, shift uint)

//go:noescape
func unsettled64Vector(masks []uint16, excess, out, back unsafe.Pointer, chunks []int32, offset int)

//go:noescape
func addToBlocks32Vector(blocks, line unsafe.Pointer, count int, shift uint)

//go:noescape
func addToBlocks64Vector(blocks, line unsafe.Pointer, count int, shift uint)

//go:noescape
func stateVector(m *Move, chunks []int32)

//go:noescape
func addSavingsVector(sums, paid, costs []int32, least int32)

//go:noescape
func share32Vector(tails, heads, out, back, before, after unsafe.Pointer, count int, shift uint)

//go:noescape
func share64Vector(tails, heads, out, back, before, after unsafe.Pointer, count int, shift uint)

//go:noescape
func sharePairs32Vector(tails, heads, out, back, before, after unsafe.Pointer, count int, shift uint)

//go:noescape
func sharePairs64Vector(tails, heads, out, back, before, after unsafe.Pointer, count int, shift uint)
