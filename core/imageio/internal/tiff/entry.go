package tiff

import (
	"encoding/binary"
	"slices"
)

// The types of the fields that are written.
const (
	typeText     = 2
	typeShort    = 3
	typeLong     = 4
	typeFraction = 5
	typeDouble   = 12
	typeLong8    = 16
)

// The layouts that are written: TIFF and BigTIFF.
var classic, big = layout{bigEndian: true, word: 4}, layout{bigEndian: true, word: 8}

// An entry is a field that is to be written.
type entry struct {
	tag, fieldType uint16
	values         []byte
}

func textEntry(tag uint16, text string) entry { return entry{tag, typeText, append([]byte(text), 0)} }

func numberEntry[T int | uint64](tag, fieldType uint16, numbers ...T) entry {
	e := entry{tag: tag, fieldType: fieldType}
	for _, n := range numbers {
		e.values = appendNumber(e.values, n, fieldSizes[int64(fieldType)])
	}
	return e
}

func appendNumber[T int | int64 | uint64](stored []byte, n T, size int64) []byte {
	return append(stored, binary.BigEndian.AppendUint64(nil, uint64(n))[8-size:]...)
}

// header begins a file whose first directory follows at once.
func (l layout) header() []byte {
	if l == big {
		return appendNumber([]byte("MM\x00+\x00\x08\x00\x00"), 2*l.word, l.word)
	}
	return appendNumber([]byte("MM\x00*"), 2*l.word, l.word)
}

// encode returns a directory that is to lie at an offset, followed by the values that do not fit into it.
func (l layout) encode(entries []entry, at, next int) []byte {
	slices.SortFunc(entries, func(a, b entry) int { return int(a.tag) - int(b.tag) })
	countSize, entrySize := l.sizes()
	stored := appendNumber(nil, len(entries), countSize)
	valuesAt := at + int(countSize+int64(len(entries))*entrySize+l.word)
	var values []byte
	for _, e := range entries {
		stored = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(stored, e.tag), e.fieldType)
		stored = appendNumber(stored, int64(len(e.values))/fieldSizes[int64(e.fieldType)], l.word)
		if spare := int(l.word) - len(e.values); spare >= 0 {
			stored = append(append(stored, e.values...), make([]byte, spare)...)
			continue
		}
		stored = appendNumber(stored, valuesAt+len(values), l.word)
		values = append(append(values, e.values...), make([]byte, len(e.values)%2)...) // offsets must be even
	}
	return append(appendNumber(stored, next, l.word), values...)
}
