//go:build !amd64

package lanes

import "unsafe"

const noAVX2 = "lanes: no AVX2"

func padAVX2(_, _ []float32, _, _ int)                                     { panic(noAVX2) }
func decayAVX2([]float32)                                                  { panic(noAVX2) }
func lowerAVX2([]float32, float32, int)                                    { panic(noAVX2) }
func normaliseAVX2(_, _ []float32, _ int)                                  { panic(noAVX2) }
func deductAVX2(_, _, _ []float32, _ int)                                  { panic(noAVX2) }
func gatherAVX2(_ *Stencil, _, _ []float32, _ int)                         { panic(noAVX2) }
func addOthersAVX2(_ *Stencil, _, _, _, _ []float32, _ float32, _ int)     { panic(noAVX2) }
func encloseAVX2(_ *Simplices, _ []uint64, _, _, _ []float32)              { panic(noAVX2) }
func smoothAVX2(*Stencil, []float32, int)                                  { panic(noAVX2) }
func wholeAVX2([]int32, []float32) uint32                                  { panic(noAVX2) }
func scatterAVX2(_ *Stencil, _, _ []float32, _ int)                        { panic(noAVX2) }
func largestBitsAVX2([]float32) uint32                                     { panic(noAVX2) }
func minOverRowsAVX2(_, _ []float64, _ []float32)                          { panic(noAVX2) }
func minOverColsAVX2(_, _ []float64, _ []float32)                          { panic(noAVX2) }
func minSumAVX2(*Potts, Run, []float32) float64                            { panic(noAVX2) }
func sumProductAVX2(*Potts, Run, float32, []float32) float32               { panic(noAVX2) }
func argMaxAVX2([]int32, []float32, int)                                   { panic(noAVX2) }
func level32AVX2(_, _, _, _ unsafe.Pointer, _ []int32, _ uint)             { panic(noAVX2) }
func levelPairs32AVX2(_, _, _, _ unsafe.Pointer, _ []int32, _ uint)        { panic(noAVX2) }
func unsettled32AVX2(_ []uint16, _, _, _ unsafe.Pointer, _ []int32, _ int) { panic(noAVX2) }
func level64AVX2(_, _, _, _ unsafe.Pointer, _ []int32, _ uint)             { panic(noAVX2) }
func levelPairs64AVX2(_, _, _, _ unsafe.Pointer, _ []int32, _ uint)        { panic(noAVX2) }
func unsettled64AVX2(_ []uint16, _, _, _ unsafe.Pointer, _ []int32, _ int) { panic(noAVX2) }
func addToBlocks32AVX2(_, _ unsafe.Pointer, _ int, _ uint)                 { panic(noAVX2) }
func addToBlocks64AVX2(_, _ unsafe.Pointer, _ int, _ uint)                 { panic(noAVX2) }
func stateAVX2(*Move, []int32)                                             { panic(noAVX2) }
func addSavingsAVX2(_, _, _ []int32, _ int32)                              { panic(noAVX2) }
func share32AVX2(_, _, _, _, _, _ unsafe.Pointer, _ int, _ uint)           { panic(noAVX2) }
func share64AVX2(_, _, _, _, _, _ unsafe.Pointer, _ int, _ uint)           { panic(noAVX2) }
func sharePairs32AVX2(_, _, _, _, _, _ unsafe.Pointer, _ int, _ uint)      { panic(noAVX2) }
func sharePairs64AVX2(_, _, _, _, _, _ unsafe.Pointer, _ int, _ uint)      { panic(noAVX2) }
