package main

import "fmt"

// encodings are those of NEON instructions on V0, by their names in Arm's manual and the lanes of their
// results. Go's assembler lacks many of them, so all that only use vector registers are written as words.
var encodings = map[string]int{
	"fadd.4s": 0x4e20d400, "fsub.4s": 0x4ea0d400, "fmul.4s": 0x6e20dc00, "fdiv.4s": 0x6e20fc00, "fmin.4s": 0x4ea0f400, "fmax.4s": 0x4e20f400,
	"fadd.2d": 0x4e60d400, "fsub.2d": 0x4ee0d400, "fmul.2d": 0x6e60dc00, "fmin.2d": 0x4ee0f400, "fmax.2d": 0x4e60f400,
	"fmla.4s": 0x4e20cc00, "fmls.4s": 0x4ea0cc00, "fmls.2d": 0x4ee0cc00, "fneg.4s": 0x6ea0f800,
	"fcmeq.4s": 0x4e20e400, "fcmgt.4s": 0x6ea0e400, "fcmge.2d": 0x6e60e400,
	"frintn.4s": 0x4e218800, "frintm.2d": 0x4e619800, "frintz.2d": 0x4ee19800,
	"scvtf.4s": 0x4e21d800, "fcvtns.4s": 0x4e21a800, "fcvtzs.4s": 0x4ea1b800,
	"fcvtl.2d": 0x0e617800, "fcvtl2.2d": 0x4e617800, "fcvtn.2s": 0x0e616800, "fcvtn2.4s": 0x4e616800,

	"add.4s": 0x4ea08400, "sub.4s": 0x6ea08400, "neg.4s": 0x6ea0b800, "smin.4s": 0x4ea06c00, "smax.4s": 0x4ea06400, "umax.4s": 0x6ea06400,
	"add.2d": 0x4ee08400, "sub.2d": 0x6ee08400, "neg.2d": 0x6ee0b800, "umull.2d": 0x2ea0c000, "xtn.2s": 0x0ea12800,
	"cmeq.4s": 0x6ea08c00, "cmgt.2d": 0x4ee03400, "cmlt.4s": 0x4ea0a800, "cmlt.2d": 0x4ee0a800,
	"sshl.4s": 0x4ea04400, "ushl.2d": 0x6ee04400, "uxtl.2d": 0x2f20a400, "uxtl2.2d": 0x6f20a400,

	"and.16b": 0x4e201c00, "bic.16b": 0x4e601c00, "orr.16b": 0x4ea01c00, "eor.16b": 0x6e201c00, "not.16b": 0x6e205800, "bsl.16b": 0x6e601c00,
	"rev64.4s": 0x4ea00800, "uzp1.4s": 0x4e801800, "uzp2.4s": 0x4e805800, "uzp2.8h": 0x4e405800, "zip1.2d": 0x4ec03800, "zip2.2d": 0x4ec07800,
	"trn2.4s": 0x4e806800, "shrn.8b": 0x0f088400, // by 8 bits
}

// encode writes an instruction on a destination and one or two sources, in Arm's order.
func (t *text) encode(name string, registers ...half) {
	word, known := encodings[name]
	if !known {
		t.refuse("there is no encoding of %s", name)
	}
	for i, h := range registers {
		word |= int(h) << []int{0, 5, 16}[i]
	}
	t.emit(fmt.Sprintf("WORD $0x%08x // %s %v", word, name, registers))
}
