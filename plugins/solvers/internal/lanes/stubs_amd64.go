package lanes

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
