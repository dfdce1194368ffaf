package inflate

import "math/bits"

// An entry says what a code means. Its upper half is a base value. Bits 0 to 5
// count the code's bits and the extra bits that are added to the base, and bits
// 8 to 11 the code's alone. An entry with no flag stands for no valid code.
type entry uint32

const (
	literal entry = 1 << (12 + iota)
	match         // a length or a distance
	endOfBlock
	link // to the subtable at the base value
)

func (e entry) length() uint { return uint(e & 63) }

// value is the base plus the extra bits, given the input from the code's start.
func (e entry) value(input uint64) int {
	return int(e>>16) + int(input&(1<<e.length()-1)>>(e>>8&15))
}

const (
	longestCode = 15
	rootBits    = 10
	rootSize    = 1 << rootBits
	subSize     = 1 << (longestCode - rootBits)
)

// A table is indexed by the next bits of input. Longer codes continue in
// subtables, of which there cannot be more than there are symbols.
type table [rootSize + 288*subSize]entry

func (t *table) lookUp(input uint64) entry {
	e := t[input%rootSize]
	if e&link != 0 {
		return t[uint64(e>>16)+input>>rootBits%subSize]
	}
	return e
}

// build makes the table of the canonical Huffman code with those lengths, and
// reports whether there is one.
func (t *table) build(lengths []uint8, meanings []entry) bool {
	var starts [longestCode + 2]int
	for _, length := range lengths {
		starts[length+1]++
	}
	for length := range longestCode + 1 {
		starts[length+1] += starts[length]
	}
	var sorted [288]uint16
	next := starts
	for symbol, length := range lengths {
		sorted[next[length]] = uint16(symbol)
		next[length]++
	}

	// The table for codes up to one length, doubled, is the start of that for the next.
	t[0] = 0
	code, used := 0, rootSize
	for length := 1; length <= longestCode; length, code = length+1, code*2 {
		if length <= rootBits {
			copy(t[1<<(length-1):], t[:1<<(length-1)])
		}
		for _, symbol := range sorted[starts[length]:starts[length+1]] {
			if code >= 1<<length {
				return false
			}
			e, at := meanings[symbol]+entry(length<<8+length), int(bits.Reverse16(uint16(code))>>(16-length))
			if code++; length <= rootBits {
				t[at] = e
				continue
			}
			if t[at%rootSize] == 0 {
				t[at%rootSize] = link | entry(used<<16)
				clear(t[used:][:subSize])
				used += subSize
			}
			for i := at >> rootBits; i < subSize; i += 1 << (length - rootBits) {
				t[int(t[at%rootSize]>>16)+i] = e
			}
		}
	}
	return true
}

// The rest is the alphabets of RFC 1951, sections 3.2.5 to 3.2.7.

var symbolEntries = func() (entries [288]entry) {
	for b := range 256 {
		entries[b] = literal | entry(b<<16)
	}
	entries[256] = endOfBlock
	fillMatches(entries[257:285], 3, 4)
	entries[285] = match | 258<<16
	return entries
}()

var distanceEntries = func() (entries [32]entry) {
	fillMatches(entries[:30], 1, 2)
	return entries
}()

// fillMatches covers the values from base on. After the first two groups of
// symbols, each group has one more extra bit.
func fillMatches(entries []entry, base, group int) {
	for i := range entries {
		extra := max(0, i/group-1)
		entries[i] = match | entry(base<<16+extra)
		base += 1 << extra
	}
}

var lengthOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

var fixedLengths = func() (lengths [288 + 32]uint8) {
	from := 0
	for _, span := range []struct{ to, length int }{{144, 8}, {256, 9}, {280, 7}, {288, 8}, {320, 5}} {
		for ; from < span.to; from++ {
			lengths[from] = uint8(span.length)
		}
	}
	return lengths
}()
