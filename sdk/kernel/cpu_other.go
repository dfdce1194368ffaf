//go:build !amd64

package kernel

const hasAVX2 = false

func widePanelAVX2(*panel)         { panic("kernel: no AVX2") }
func narrowPanelAVX2(*panel)       { panic("kernel: no AVX2") }
func sparseAVX2(*sparseBlock)      { panic("kernel: no AVX2") }
func extendAVX2(_, _, _ []float32) { panic("kernel: no AVX2") }
