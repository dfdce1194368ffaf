package main

// arithmeticRules cover the instructions that work on each lane by itself.
// A minimum or a maximum with a NaN gives NaN, as it does in the portable twins.
var arithmeticRules = map[string]rule{
	"VADDPS": binary("fadd.4s"), "VSUBPS": binary("fsub.4s"), "VMULPS": binary("fmul.4s"), "VDIVPS": binary("fdiv.4s"),
	"VMINPS": binary("fmin.4s"), "VMAXPS": binary("fmax.4s"),
	"VADDPD": binary("fadd.2d"), "VSUBPD": binary("fsub.2d"), "VMULPD": binary("fmul.2d"), "VMINPD": binary("fmin.2d"), "VMAXPD": binary("fmax.2d"),
	"VADDSD": binary("fadd.2d"), // no routine reads the second lane

	"VFMADD231PS": binary("fmla.4s"), "VFNMADD231PS": binary("fmls.4s"), "VFNMADD231PD": binary("fmls.2d"),
	"VFMSUB231PS": eachHalf(func(t *text, dst, a, b half) {
		t.encode("fneg.4s", spare[0], dst)
		t.encode("fmla.4s", spare[0], a, b)
		t.copy(vector{dst}, spare)
	}),
	"VFMADD213PS": eachHalf(func(t *text, dst, a, b half) {
		t.copy(spare[:1], vector{b})
		t.encode("fmla.4s", spare[0], dst, a)
		t.copy(vector{dst}, spare)
	}),

	"VCMPPS": byConstant(map[int]rule{
		equal: binary("fcmeq.4s"), less: reversed("fcmgt.4s"),
		unequal: eachHalf(func(t *text, dst, a, b half) {
			t.encode("fcmeq.4s", dst, a, b)
			t.encode("not.16b", dst, dst)
		}),
	}),
	"VCMPPD":    byConstant(map[int]rule{atMost: reversed("fcmge.2d")}),
	"VROUNDPS":  byConstant(map[int]rule{nearest: unary("frintn.4s")}),
	"VROUNDPD":  byConstant(map[int]rule{down: unary("frintm.2d"), towardZero: unary("frintz.2d")}),
	"VCVTDQ2PS": unary("scvtf.4s"), "VCVTPS2DQ": unary("fcvtns.4s"), "VCVTTPS2DQ": unary("fcvtzs.4s"),

	"VPADDD": binary("add.4s"), "VPSUBD": binary("sub.4s"), "VPMINSD": binary("smin.4s"), "VPMAXSD": binary("smax.4s"), "VPMAXUD": binary("umax.4s"),
	"VPADDQ": binary("add.2d"), "VPSUBQ": binary("sub.2d"), "VPCMPEQD": binary("cmeq.4s"), "VPCMPGTQ": binary("cmgt.2d"),
	"VPMULUDQ": eachHalf(func(t *text, dst, a, b half) {
		t.encode("xtn.2s", spare[0], a)
		t.encode("xtn.2s", spare[1], b)
		t.encode("umull.2d", dst, spare[0], spare[1])
	}),
	"VPSLLD": shift("VSHL", "S4"), "VPSRLD": shift("VUSHR", "S4"), "VPSLLQ": shift("VSHL", "D2"), "VPSRLQ": shift("VUSHR", "D2"),
	"VPSRAVD": shiftRightBy("neg.4s", "sshl.4s"), "VPSRLVQ": shiftRightBy("neg.2d", "ushl.2d"),

	"VPAND": binary("and.16b"), "VPOR": binary("orr.16b"), "VPXOR": binary("eor.16b"), "VPANDN": reversed("bic.16b"),
	"VANDPS": binary("and.16b"), "VORPS": binary("orr.16b"), "VXORPS": binary("eor.16b"),
	"VBLENDVPS": blend("cmlt.4s"), "VBLENDVPD": blend("cmlt.2d"),
}

// The constants of x86's comparisons, and of its rounding.
const (
	equal, less, atMost, unequal = 0, 1, 2, 4
	nearest, down, towardZero    = 0, 1, 3
)

// byConstant lets the first operand choose the rule for the others.
func byConstant(rules map[int]rule) rule {
	return func(t *text, o []operand) {
		if write, known := rules[o[0].value()]; known {
			write(t, o[1:])
		} else {
			t.refuse("there is no rule for the constant %s", o[0])
		}
	}
}

// eachHalf is the rule for an instruction with the operands b, a and dst. With one source, a and b are the same.
func eachHalf(write func(t *text, dst, a, b half)) rule {
	return func(t *text, o []operand) {
		t.result(o[len(o)-1], func(dst vector) {
			a, b := t.vector(o[len(o)-2], len(dst)), t.vector(o[0], len(dst))
			for i := range dst {
				write(t, dst[i], a[i], b[i])
			}
		})
	}
}

func unary(name string) rule {
	return eachHalf(func(t *text, dst, a, _ half) { t.encode(name, dst, a) })
}

func binary(name string) rule {
	return eachHalf(func(t *text, dst, a, b half) { t.encode(name, dst, a, b) })
}

func reversed(name string) rule {
	return eachHalf(func(t *text, dst, a, b half) { t.encode(name, dst, b, a) })
}

func shift(instruction, arrangement string) rule {
	return func(t *text, o []operand) {
		eachHalf(func(t *text, dst, a, _ half) { t.emit(instruction, o[0], a.as(arrangement), dst.as(arrangement)) })(t, o[1:])
	}
}

// shiftRightBy takes its counts from a vector. NEON can only shift by them to the left.
func shiftRightBy(negate, shiftLeft string) rule {
	return eachHalf(func(t *text, dst, a, counts half) {
		t.encode(negate, spare[0], counts)
		t.encode(shiftLeft, dst, a, spare[0])
	})
}

// blend takes b where the first operand is negative, and a elsewhere.
func blend(isNegative string) rule {
	return func(t *text, o []operand) {
		t.result(o[3], func(dst vector) {
			mask, b, a := t.vector(o[0], len(dst)), t.vector(o[1], len(dst)), t.vector(o[2], len(dst))
			for i := range dst {
				t.encode(isNegative, spare[i], mask[i])
				t.encode("bsl.16b", spare[i], b[i], a[i])
			}
			t.copy(dst, spare)
		})
	}
}
