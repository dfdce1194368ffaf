package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/potts/potts/sdk/protocol/arena"
)

// A message is one protobuf message while it is written or read. The functions that take it
// move a field in whichever direction that is, so a value's layout is stated once.
//
// A learner sends examples by the ten thousand. Generated code would build a tree of
// small objects for each, and that garbage would cost more than most potentials do.
type message struct {
	codec   *Codec
	reading bool

	start int // of one that is written: where its content begins in codec.encoded

	data      []byte // of one that is read
	present   uint16 // a bit for each field that it has
	delimited uint16 // those of them that have a length
	// values has each field's number, or its start and end in data, in the two halves.
	values [fieldLimit]uint64
}

// fieldLimit is above the number of every field that is known. Their tags take one byte.
const fieldLimit = 16

var errMalformed = errors.New("a message is malformed")

// read starts reading data.
func (m *message) read(c *Codec, data []byte) {
	m.codec, m.reading, m.data = c, true, data
	for at := 0; at < len(data); {
		number, kind, value, next := m.next(at)
		if number < fieldLimit {
			m.values[number] = value
			m.present |= 1 << number
			m.delimited &^= 1 << number
			if kind == protowire.BytesType {
				m.delimited |= 1 << number
			}
		}
		at = next
	}
}

// next parses the field that starts at an index of data, and returns the index after it.
func (m *message) next(at int) (number uint64, kind protowire.Type, value uint64, end int) {
	tag, at := m.varint(at)
	number, kind = tag>>3, protowire.Type(tag&7)
	rest := len(m.data) - at
	switch kind {
	case protowire.VarintType:
		value, end = m.varint(at)
		return number, kind, value, end
	case protowire.BytesType:
		if length, from := m.varint(at); length <= uint64(len(m.data)-from) {
			return number, kind, uint64(from)<<32 | (uint64(from) + length), from + int(length)
		}
	case protowire.Fixed64Type:
		if rest >= 8 {
			return number, kind, binary.LittleEndian.Uint64(m.data[at:]), at + 8
		}
	case protowire.Fixed32Type:
		if rest >= 4 {
			return number, kind, 0, at + 4 // no known field has this type
		}
	default:
	}
	m.codec.fail(errMalformed)
	return 0, protowire.VarintType, 0, len(m.data)
}

func (m *message) varint(at int) (value uint64, end int) {
	for shift := 0; at < len(m.data) && shift < 64; at, shift = at+1, shift+7 {
		b := m.data[at]
		value |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return value, at + 1
		}
	}
	m.codec.fail(errMalformed)
	return 0, len(m.data)
}

func (m *message) has(number int) bool { return m.present>>number&1 != 0 }

// content is that of a field with a length. It is empty if there is no such field.
func (m *message) content(number int) []byte {
	if m.delimited>>number&1 == 0 {
		return nil
	}
	return m.span(m.values[number])
}

func (m *message) span(value uint64) []byte { return m.data[value>>32 : uint32(value)] }

func tag(number int, kind protowire.Type) byte { return byte(number<<3) | byte(kind) }

// open starts on a field that is a message, which must be closed.
func (m *message) open(number int, inner *message) {
	c := m.codec
	if m.reading {
		inner.read(c, m.content(number))
		return
	}
	c.encoded = append(c.encoded, tag(number, protowire.BytesType), 0)
	inner.codec, inner.start = c, len(c.encoded)
}

// close fills in the length of a message that was written, for which open left one byte.
func (m *message) close() {
	if m.reading {
		return
	}
	c := m.codec
	length := len(c.encoded) - m.start
	if length < 0x80 {
		c.encoded[m.start-1] = byte(length)
		return
	}
	var room [binary.MaxVarintLen64]byte
	c.encoded = slices.Replace(c.encoded, m.start-1, m.start, binary.AppendUvarint(room[:0], uint64(length))...)
}

// carries reports whether a field is there to be moved: set says so of one that is to be written.
func (m *message) carries(number int, set bool) bool {
	if m.reading {
		return m.has(number)
	}
	return set
}

// optional reports whether there is a value to move. In reading it makes room for one, or sets the pointer to nil.
func optional[T any](m *message, number int, value **T) bool {
	if m.reading && !m.has(number) {
		*value = nil
	} else if m.reading && *value == nil {
		*value = new(T)
	}
	return *value != nil
}

// repeated moves a list of messages. In reading it reuses the list's memory.
func repeated[T any](m *message, number int, values *[]T, move func(*message, *T)) {
	inner := &m.codec.element
	if !m.reading {
		for i := range *values {
			inner.reading = false
			m.open(number, inner)
			move(inner, &(*values)[i])
			inner.close()
		}
		return
	}
	*values = (*values)[:0]
	for at := 0; m.has(number) && at < len(m.data); {
		found, kind, value, next := m.next(at)
		if found == uint64(number) && kind == protowire.BytesType {
			*values, *inner = append(*values, *new(T)), message{}
			inner.read(m.codec, m.span(value))
			move(inner, &(*values)[len(*values)-1])
		}
		at = next
	}
}

func (m *message) uint64(number int, value *uint64) {
	if m.reading {
		*value = m.values[number]
	} else if *value != 0 {
		m.writeVarint(number, *value)
	}
}

func (m *message) int32(number int, value *int) {
	if m.reading {
		*value = int(int32(m.values[number]))
	} else if *value != 0 {
		m.writeVarint(number, uint64(int32(*value)))
	}
}

func (m *message) bool(number int, value *bool) {
	if m.reading {
		*value = m.values[number] != 0
	} else if *value {
		m.writeVarint(number, 1)
	}
}

func (m *message) writeVarint(number int, value uint64) {
	m.codec.encoded = binary.AppendUvarint(append(m.codec.encoded, tag(number, protowire.VarintType)), value)
}

func (m *message) double(number int, value *float64) {
	if m.reading {
		*value = math.Float64frombits(m.values[number])
		return
	}
	m.codec.encoded = binary.LittleEndian.AppendUint64(append(m.codec.encoded, tag(number, protowire.Fixed64Type)), math.Float64bits(*value))
}

// string reads without a copy, since nothing changes a message once it has arrived.
func (m *message) string(number int, value *string) {
	if m.reading {
		content := m.content(number)
		*value = unsafe.String(unsafe.SliceData(content), len(content))
	} else if *value != "" {
		m.codec.encoded = protowire.AppendString(append(m.codec.encoded, tag(number, protowire.BytesType)), *value)
	}
}

// array moves a slice as its handle. See [Send] and [Receive].
func array[T any](m *message, number int, values *[]T) {
	if m.carries(number, *values != nil) {
		moveArray(m, number, values)
	} else if m.reading {
		*values = nil
	}
}

func moveArray[T any](m *message, number int, values *[]T) {
	var (
		handle         message
		offset, length uint64
	)
	if !m.reading {
		offset, length = m.codec.place(arena.Bytes(*values)), uint64(len(*values))
	}
	m.open(number, &handle)
	handle.uint64(1, &offset)
	handle.uint64(2, &length)
	handle.close()
	if m.reading {
		*values = view[T](m.codec, offset, length)
	}
}
