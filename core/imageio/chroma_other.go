//go:build !amd64

package imageio

func doubleAVX2(_, _, _ []uint8) { panic("imageio: no AVX2") }

func convertAVX2(_, _, _, _ []uint8, _ *[6]int32) { panic("imageio: no AVX2") }
