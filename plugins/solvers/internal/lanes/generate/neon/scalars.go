package main

// scalarRules cover the instructions on integers. Only subtractions, comparisons and BSFQ set the flags, as no routine tests any other's.
var scalarRules = map[string]rule{
	"MOVQ": move("MOVD"), "MOVL": move("MOVWU"), "MOVLQSX": move("MOVW"), "MOVB": move("MOVBU"),
	"MOVW": move("MOVH"), "MOVWLZX": move("MOVHU"), // MOVW only stores

	"ADDQ": update("ADD"), "SUBQ": update("SUBS"), "IMULQ": update("MUL"), "XORQ": update("EOR"), "ORL": update("ORRW"),
	"SHLQ": update("LSL"), "SHRQ": update("LSR"), "SHLL": update("LSLW"),
	"DECQ": func(t *text, o []operand) { update("SUBS")(t, []operand{"$1", o[0]}) },
	"NEGQ": func(t *text, o []operand) { t.emit("NEG", o[0].register(), o[0].register()) },
	"IMUL3Q": func(t *text, o []operand) {
		t.emit("MOVD", o[0], scratch)
		t.emit("MUL", scratch, o[1].register(), o[2].register())
	},
	"BSFQ": func(t *text, o []operand) {
		t.emit("CMP", "$0", o[0].register())
		t.emit("RBIT", o[0].register(), o[1].register())
		t.emit("CLZ", o[1].register(), o[1].register())
	},
	"LEAQ": func(t *text, o []operand) { t.emit("MOVD", "$"+t.address(o[0]), o[1].register()) },

	"CMPQ":    func(t *text, o []operand) { t.emit("CMP", t.integer(o[1]), o[0].register()) },
	"TESTB":   func(t *text, o []operand) { t.emit("TST", o[0].register(), o[1].register()) }, // MOVB has cleared the other bytes
	"CMOVQGE": moveIf("GE"), "CMOVQNE": moveIf("NE"),
	"JMP": jump("B"), "JZ": jump("BEQ"), "JL": jump("BLT"), "JG": jump("BGT"), "JGE": jump("BGE"),
	"RET": func(t *text, _ []operand) { t.emit("RET") },

	"PREFETCHT0": func(t *text, o []operand) { t.emit("PRFM", t.bareAddress(o[0], 0), "PLDL1KEEP") },
}

// integer returns a register or a constant that has an operand's value.
func (t *text) integer(o operand) string {
	switch {
	case o.isRegister():
		return o.register()
	case o.isConstant():
		return string(o)
	case !o.isMemory():
		t.refuse("%s is not a known register", o)
	}
	t.emit("MOVD", t.address(o), scratch)
	return scratch
}

func move(instruction string) rule {
	return func(t *text, o []operand) {
		switch src, dst := o[0], o[1]; {
		case src.isMemory():
			t.emit(instruction, t.address(src), t.integer(dst))
		case dst.isMemory():
			t.emit(instruction, t.integer(src), t.address(dst))
		case src.isConstant():
			t.emit("MOVD", src, t.integer(dst))
		default:
			t.emit(instruction, t.integer(src), t.integer(dst))
		}
	}
}

// update combines the first operand into the second. At most one is in memory.
func update(instruction string) rule {
	return func(t *text, o []operand) {
		t.emit(instruction, t.integer(o[0]), t.integer(o[1]))
		if o[1].isMemory() {
			t.emit("MOVD", scratch, t.address(o[1]))
		}
	}
}

func moveIf(condition string) rule {
	return func(t *text, o []operand) {
		t.emit("CSEL", condition, o[0].register(), o[1].register(), o[1].register())
	}
}

func jump(instruction string) rule {
	return func(t *text, o []operand) { t.emit(instruction, o[0]) }
}
