//go:build !amd64 && !arm64

package lanes

import "unsafe"

const noVectors = "lanes: no vector forms"

func padVector(_, _ []float32, _, _ int)                                     { panic(noVectors) }
func decayVector([]float32)                                                  { panic(noVectors) }
func lowerVector([]float32, float32, int)                                    { panic(noVectors) }
func normaliseVector(_, _ []float32, _ int)                                  { panic(noVectors) }
func deductVector(_, _, _ []float32, _ int)                                  { panic(noVectors) }
func gatherVector(_ *Stencil, _, _ []float32, _ int)                         { panic(noVectors) }
func addOthersVector(_ *Stencil, _, _, _, _ []float32, _ float32, _ int)     { panic(noVectors) }
func encloseVector(_ *Simplices, _ []uint64, _, _, _ []float32)              { panic(noVectors) }
func smoothVector(*Stencil, []float32, int)                                  { panic(noVectors) }
func wholeVector([]int32, []float32) uint32                                  { panic(noVectors) }
func scatterVector(_ *Stencil, _, _ []float32, _ int)                        { panic(noVectors) }
func largestBitsVector([]float32) uint32                                     { panic(noVectors) }
func minOverRowsVector(_, _ []float64, _ []float32)                          { panic(noVectors) }
func minOverColsVector(_, _ []float64, _ []float32)                          { panic(noVectors) }
func minSumVector(*Potts, Run, []float32) float64                            { panic(noVectors) }
func sumProductVector(*Potts, Run, float32, []float32) float32               { panic(noVectors) }
func argMaxVector([]int32, []float32, int)                                   { panic(noVectors) }
func level32Vector(_, _, _, _ unsafe.Pointer, _ []int32, _ uint)             { panic(noVectors) }
func levelPairs32Vector(_, _, _, _ unsafe.Pointer, _ []int32, _ uint)        { panic(noVectors) }
func unsettled32Vector(_ []uint16, _, _, _ unsafe.Pointer, _ []int32, _ int) { panic(noVectors) }
func level64Vector(_, _, _, _ unsafe.Pointer, _ []int32, _ uint)             { panic(noVectors) }
func levelPairs64Vector(_, _, _, _ unsafe.Pointer, _ []int32, _ uint)        { panic(noVectors) }
func unsettled64Vector(_ []uint16, _, _, _ unsafe.Pointer, _ []int32, _ int) { panic(noVectors) }
func addToBlocks32Vector(_, _ unsafe.Pointer, _ int, _ uint)                 { panic(noVectors) }
func addToBlocks64Vector(_, _ unsafe.Pointer, _ int, _ uint)                 { panic(noVectors) }
func stateVector(*Move, []int32)                                             { panic(noVectors) }
func addSavingsVector(_, _, _ []int32, _ int32)                              { panic(noVectors) }
func share32Vector(_, _, _, _, _, _ unsafe.Pointer, _ int, _ uint)           { panic(noVectors) }
func share64Vector(_, _, _, _, _, _ unsafe.Pointer, _ int, _ uint)           { panic(noVectors) }
func sharePairs32Vector(_, _, _, _, _, _ unsafe.Pointer, _ int, _ uint)      { panic(noVectors) }
func sharePairs64Vector(_, _, _, _, _, _ unsafe.Pointer, _ int, _ uint)      { panic(noVectors) }
