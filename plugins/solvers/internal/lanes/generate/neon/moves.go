package main

// moveRules cover the instructions that move values between memory, registers and lanes.
var moveRules = map[string]rule{
	"VMOVUPS": moveVector, "VMOVUPD": moveVector, "VMASKMOVPS": loadMasked,
	"MOVSS": moveFirst("FMOVS"), "VMOVSS": moveFirst("FMOVS"), "VMOVD": moveFirst("FMOVS"),
	"MOVSD": moveFirst("FMOVD"), "VMOVSD": moveFirst("FMOVD"), "VMOVQ": moveFirst("FMOVD"),
	"VBROADCASTSS": broadcast("S", "S4"), "VPBROADCASTD": broadcast("S", "S4"),
	"VBROADCASTSD": broadcast("D", "D2"), "VPBROADCASTQ": broadcast("D", "D2"),
	"VINSERTPS": insertLane, "VEXTRACTPS": storeLane("S"), "VPEXTRQ": storeLane("D"),
	"VMOVMSKPS": signsOfSingles, "VMOVMSKPD": signsOfDoubles,

	"VCVTPS2PD": widen("fcvtl.2d", "fcvtl2.2d"), "VPMOVZXDQ": widen("uxtl.2d", "uxtl2.2d"), "VCVTPD2PSY": narrow,

	"VPERMILPS": swaps, "VPSHUFD": swaps,
	"VPERMILPD":    byConstant(map[int]rule{1: eachHalf(swapPairs)}),
	"VPBLENDD":     byConstant(map[int]rule{0xaa: eachHalf(blendOddLanes), 0xcc: eachHalf(blendSecondPair)}),
	"VSHUFPS":      byConstant(map[int]rule{0x88: binary("uzp1.4s"), 0x44: binary("zip1.2d")}),
	"VPERMQ":       byConstant(map[int]rule{0xd8: swapInnerQuarters}),
	"VPERM2F128":   byConstant(map[int]rule{1: swapHalves}),
	"VEXTRACTF128": byConstant(map[int]rule{1: secondHalf}), "VEXTRACTI128": byConstant(map[int]rule{1: secondHalf}),
	"VZEROUPPER": func(*text, []operand) {},
}

var swaps = byConstant(map[int]rule{0xb1: unary("rev64.4s"), 0x4e: eachHalf(swapPairs)})

func moveVector(t *text, o []operand) {
	switch src, dst := o[0], o[1]; {
	case dst.isMemory():
		t.store(dst, t.vector(src, src.halves()))
	case src.isMemory():
		t.result(dst, func(dst vector) { t.load(dst, src) })
	default:
		t.result(dst, func(dst vector) { t.copy(dst, t.vector(src, len(dst))) })
	}
}

// loadMasked takes the lanes one by one, since NEON has no masks and the others may lie beyond the memory.
func loadMasked(t *text, o []operand) {
	for i, mask := range t.vector(o[1], 2) {
		t.clear(spare[i])
		for lane := range 4 {
			from := t.bareAddress(o[0], 4*(4*i+lane))
			t.emit("VMOV", mask.lane("S", lane), scratch)
			t.emit("TBZ", "$31", scratch, "2(PC)")
			t.emit("VLD1", from, spare[i].lane("S", lane))
		}
	}
	t.copy(t.vector(o[2], 2), spare)
}

// moveFirst moves a vector's first lane from or to memory or an integer register.
func moveFirst(instruction string) rule {
	return func(t *text, o []operand) {
		place := func(o operand) string {
			if o.isRegister() {
				return o.register()
			}
			return t.address(o)
		}
		if src, dst := o[0], o[1]; src.isRegister() || src.isMemory() {
			t.result(dst, func(dst vector) { t.emit(instruction, place(src), dst[0].float()) })
		} else {
			t.emit(instruction, t.vector(src, 1)[0].float(), place(dst))
		}
	}
}

func broadcast(size, arrangement string) rule {
	return func(t *text, o []operand) {
		t.result(o[1], func(dst vector) {
			if o[0].isMemory() {
				t.emit("VLD1R", t.bareAddress(o[0], 0), "["+dst[0].as(arrangement)+"]")
			} else {
				t.emit("VDUP", t.vector(o[0], 1)[0].lane(size, 0), dst[0].as(arrangement))
			}
			t.copy(dst[1:], dst)
		})
	}
}

func insertLane(t *text, o []operand) {
	t.result(o[3], func(dst vector) {
		t.copy(dst, t.vector(o[2], 1))
		t.emit("VLD1", t.bareAddress(o[1], 0), dst[0].lane("S", o[0].value()>>4))
	})
}

func storeLane(size string) rule {
	return func(t *text, o []operand) {
		t.emit("VST1", t.vector(o[1], 1)[0].lane(size, o[0].value()), t.bareAddress(o[2], 0))
	}
}

// signsOfSingles narrows each lane to its top byte, and gathers the bytes' signs by a multiplication.
func signsOfSingles(t *text, o []operand) {
	src, dst := t.vector(o[0], 2), o[1].register()
	t.encode("uzp2.8h", spare[0], src[0], src[1])
	t.gatherSigns(dst)
}

// signsOfDoubles does the same, with four lanes of zeros after its own.
func signsOfDoubles(t *text, o []operand) {
	src, dst := t.vector(o[0], 2), o[1].register()
	t.encode("uzp2.4s", spare[0], src[0], src[1])
	t.clear(spare[1])
	t.encode("uzp2.8h", spare[0], spare[0], spare[1])
	t.gatherSigns(dst)
}

// gatherSigns sets a bit for each negative 16-bit lane of the first spare half.
func (t *text) gatherSigns(dst string) {
	const signs, intoTopByte = "$0x8080808080808080", "$0x0002040810204081"
	t.encode("shrn.8b", spare[0], spare[0])
	t.emit("FMOVD", spare[0].float(), dst)
	t.emit("AND", signs, dst)
	t.emit("MOVD", intoTopByte, scratch)
	t.emit("MUL", scratch, dst)
	t.emit("LSR", "$56", dst)
}

// widen doubles the size of the lanes. The second half goes first, since the first may replace the source.
func widen(low, high string) rule {
	return func(t *text, o []operand) {
		t.result(o[1], func(dst vector) {
			src := t.vector(o[0], 1)[0]
			if len(dst) == 2 {
				t.encode(high, dst[1], src)
			}
			t.encode(low, dst[0], src)
		})
	}
}

func narrow(t *text, o []operand) {
	t.result(o[1], func(dst vector) {
		src := t.vector(o[0], 2)
		t.encode("fcvtn.2s", dst[0], src[0])
		t.encode("fcvtn2.4s", dst[0], src[1])
	})
}

func swapPairs(t *text, dst, a, _ half) { t.emit("VEXT", "$8", a.bytes(), a.bytes(), dst.bytes()) }

// blendOddLanes takes the odd lanes from b, and the others from a.
func blendOddLanes(t *text, dst, a, b half) {
	t.encode("rev64.4s", spare[0], a)
	t.encode("trn2.4s", dst, spare[0], b)
}

// blendSecondPair takes the first two lanes from a, and the others from b.
func blendSecondPair(t *text, dst, a, b half) {
	swapPairs(t, spare[0], a, a)
	t.encode("zip2.2d", dst, spare[0], b)
}

func swapInnerQuarters(t *text, o []operand) {
	src, dst := t.vector(o[0], 2), t.vector(o[1], 2)
	t.encode("zip1.2d", spare[0], src[0], src[1])
	t.encode("zip2.2d", dst[1], src[0], src[1])
	t.copy(dst[:1], spare)
}

func swapHalves(t *text, o []operand) {
	src, dst := t.vector(o[1], 2), t.vector(o[2], 2)
	if dst[0] == src[0] {
		t.copy(spare, src)
		src = spare
	}
	t.copy(dst, vector{src[1], src[0]})
}

func secondHalf(t *text, o []operand) {
	t.result(o[1], func(dst vector) { t.copy(dst, t.vector(o[0], 2)[1:]) })
}
