//go:build !amd64

package jpeg

func doubleAVX2(_, _, _ []uint8) { panic("jpeg: no AVX2") }

func convertAVX2(_, _, _, _ []uint8, _ *[6]int32) { panic("jpeg: no AVX2") }
