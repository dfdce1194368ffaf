//go:build !amd64

package kernel

const hasAVX2, hasAVX512 = false, false

func widePanelAVX2(*panel)         { panic("kernel: no AVX2") }
func narrowPanelAVX2(*panel)       { panic("kernel: no AVX2") }
func sparseAVX2(*sparseBlock)      { panic("kernel: no AVX2") }
func extendAVX2(_, _, _ []float32) { panic("kernel: no AVX2") }
func gateAVX2(_, _ []float32)      { panic("kernel: no AVX2") }
func widePanelAVX512(*panel)       { panic("kernel: no AVX-512") }
func narrowPanelAVX512(*panel)     { panic("kernel: no AVX-512") }
