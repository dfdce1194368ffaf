package lanes

import "unsafe"

//go:noescape
func padAVX2(dst, src []float32, labels, width int)

//go:noescape
func decayAVX2(costs []float32)

//go:noescape
func lowerAVX2(rows []float32, scale float32, width int)

//go:noescape
func normaliseAVX2(dst, rows []float32, width int)

//go:noescape
func deductAVX2(dst, src, shares []float32, width int)

//go:noescape
func gatherAVX2(s *Stencil, points, table []float32, width int)

//go:noescape
func addOthersAVX2(s *Stencil, points, table, values, shares []float32, scale float32, width int)

//go:noescape
func encloseAVX2(s *Simplices, keys []uint64, weights, own, points []float32)

//go:noescape
func smoothAVX2(s *Stencil, table []float32, width int)

//go:noescape
func wholeAVX2(dst []int32, src []float32) uint32

//go:noescape
func scatterAVX2(s *Stencil, points, table []float32, width int)

//go:noescape
func largestBitsAVX2(values []float32) uint32

//go:noescape
func minOverRowsAVX2(out, in []float64, table []float32)

//go:noescape
func minOverColsAVX2(out, in []float64, table []float32)

//go:noescape
func minSumAVX2(p *Potts, r Run, scratch []float32) float64

//go:noescape
func sumProductAVX2(p *Potts, r Run, step float32, scratch []float32) float32

//go:noescape
func argMaxAVX2(places []int32, rows []float32, width int)

//go:noescape
func level32AVX2(tails, heads, out, back unsafe.Pointer, chunks []int32, shift uint)

//go:noescape
func levelPairs32AVX2(tails, heads, out, back unsafe.Pointer, chunks []int32, shift uint)

//go:noescape
func unsettled32AVX2(masks []uint16, excess, out, back unsafe.Pointer, chunks []int32, offset int)

//go:noescape
func level64AVX2(tails, heads, out, back unsafe.Pointer, chunks []int32, shift uint)

//go:noescape
func levelPairs64AVX2(tails, heads, out, back unsafe.Pointer, chunks []int32, shift uint)

//go:noescape
func unsettled64AVX2(masks []uint16, excess, out, back unsafe.Pointer, chunks []int32, offset int)

//go:noescape
func addToBlocks32AVX2(blocks, line unsafe.Pointer, count int, shift uint)

//go:noescape
func addToBlocks64AVX2(blocks, line unsafe.Pointer, count int, shift uint)

//go:noescape
func stateAVX2(m *Move, chunks []int32)

//go:noescape
func addSavingsAVX2(sums, paid, costs []int32, least int32)

//go:noescape
func share32AVX2(tails, heads, out, back, before, after unsafe.Pointer, count int, shift uint)

//go:noescape
func share64AVX2(tails, heads, out, back, before, after unsafe.Pointer, count int, shift uint)

//go:noescape
func sharePairs32AVX2(tails, heads, out, back, before, after unsafe.Pointer, count int, shift uint)

//go:noescape
func sharePairs64AVX2(tails, heads, out, back, before, after unsafe.Pointer, count int, shift uint)
