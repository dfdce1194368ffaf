//go:build !amd64

package kernel

func fixedPanelVNNI(*fixedPanel) { panic("kernel: no AVX-512") }
func softmaxAVX512([]float32)    { panic("kernel: no AVX-512") }
func geluAVX512([]float32)       { panic("kernel: no AVX-512") }
