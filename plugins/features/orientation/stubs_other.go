//go:build !amd64

package orientation

func polarAVX2(_ []int32, _, _ []float32, _, _ float32) { panic("orientation: no AVX2") }
