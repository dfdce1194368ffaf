// Package inflate decompresses DEFLATE data (RFC 1951) of known size.
//
// With all the input and the whole output in memory there is no window to keep
// and no reader to call, which makes it faster than a streaming decoder. That
// matters because inflating is most of the time that reading a PNG takes.
package inflate

import (
	"encoding/binary"
	"errors"
	"sync"
)

// The ways in which data can be bad.
var (
	ErrCorrupt   = errors.New("the compressed data is damaged")
	ErrTruncated = errors.New("the compressed data is cut short")
)

// MaxRatio bounds how many bytes one byte of DEFLATE data can stand for.
const MaxRatio = 1032

type decoder struct {
	in, out       []byte
	read, written int
	bits          uint64 // the next bits of input, lowest first
	count         uint   // how many of them are counted as read

	symbols, distances table
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Fill decompresses src until dst is full. Whatever follows is not looked at.
func Fill(dst, src []byte) error {
	d := decoders.Get().(*decoder)
	defer func() {
		d.in, d.out = nil, nil
		decoders.Put(d)
	}()
	d.in, d.out, d.read, d.written, d.bits, d.count = src, dst, 0, 0, 0, 0
	for last := false; d.written < len(dst); {
		if last {
			return ErrTruncated
		}
		last = d.take(1) == 1
		err := d.block()
		if d.overran() {
			return ErrTruncated
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// refill makes at least 56 bits available. Past the input's end they are zeros.
func (d *decoder) refill() {
	for ; d.count < 56; d.count += 8 {
		if d.read < len(d.in) {
			d.bits |= uint64(d.in[d.read]) << d.count
		}
		d.read++
	}
}

func (d *decoder) overran() bool { return d.read-int(d.count/8) > len(d.in) }

func (d *decoder) take(n uint) int {
	d.refill()
	value := d.bits & (1<<n - 1)
	d.bits, d.count = d.bits>>n, d.count-n
	return int(value)
}

// next decodes one code, and returns its entry and its value with any extra bits added.
func (d *decoder) next(t *table) (entry, int) {
	d.refill()
	e := t.lookUp(d.bits)
	value := e.value(d.bits)
	d.take(e.length())
	return e, value
}

func (d *decoder) block() error {
	switch d.take(2) {
	case 0:
		return d.copyStored()
	case 1:
		d.symbols.build(fixedLengths[:288], symbolEntries[:])
		d.distances.build(fixedLengths[288:], distanceEntries[:])
	case 2:
		if !d.readCodes() {
			return ErrCorrupt
		}
	default:
		return ErrCorrupt
	}
	d.decodeBulk()
	return d.decodeRest()
}

func (d *decoder) copyStored() error {
	d.take(d.count % 8)
	size := d.take(16)
	if d.take(16) != size^0xffff {
		return ErrCorrupt
	}
	start := d.read - int(d.count/8)
	size = min(size, len(d.out)-d.written)
	if start+size > len(d.in) {
		return ErrTruncated
	}
	d.written += copy(d.out[d.written:], d.in[start:start+size])
	d.read, d.bits, d.count = start+size, 0, 0
	return nil
}

// readCodes reads the code lengths of a dynamic block, which are themselves coded.
func (d *decoder) readCodes() bool {
	symbols, distances, listed := 257+d.take(5), 1+d.take(5), 4+d.take(4)
	var lengths [288 + 32]uint8
	for _, symbol := range lengthOrder[:listed] {
		lengths[symbol] = uint8(d.take(3))
	}
	if !d.distances.build(lengths[:len(lengthOrder)], symbolEntries[:]) {
		return false
	}
	for n := 0; n < symbols+distances; {
		e, length := d.next(&d.distances)
		repeat := 1
		switch {
		case e&literal == 0 || length == 16 && n == 0:
			return false
		case length == 16:
			length, repeat = int(lengths[n-1]), 3+d.take(2)
		case length == 17:
			length, repeat = 0, 3+d.take(3)
		case length == 18:
			length, repeat = 0, 11+d.take(7)
		}
		if n+repeat > symbols+distances {
			return false
		}
		for range repeat {
			lengths[n] = uint8(length)
			n++
		}
	}
	return d.symbols.build(lengths[:symbols], symbolEntries[:]) && d.distances.build(lengths[symbols:][:distances], distanceEntries[:])
}

// decodeBulk is the fast loop. It stops before anything unusual: the block's
// end, a bad code, or the last bytes of input or output.
func (d *decoder) decodeBulk() {
	const (
		longestMatch = 258
		slack        = 3 + longestMatch + 16 // literals, a match, and what its copy overshoots
	)
	in, out, read, written, bits, count := d.in, d.out, d.read, d.written, d.bits, d.count
	for read+8 <= len(in) && written+slack <= len(out) {
		bits |= binary.LittleEndian.Uint64(in[read:read+8]) << (count & 63)
		read, count = read+int(63-count)>>3, count|56

		e := d.symbols[bits%rootSize]
		if e&literal != 0 {
			// Four codes from the root table take at most 44 of the 56 bits.
			next := (*[4]byte)(out[written : written+4])
			next[0], bits, count, written = byte(e>>16), bits>>e.length(), count-e.length(), written+1
			if e = d.symbols[bits%rootSize]; e&literal == 0 {
				continue
			}
			next[1], bits, count, written = byte(e>>16), bits>>e.length(), count-e.length(), written+1
			if e = d.symbols[bits%rootSize]; e&literal == 0 {
				continue
			}
			next[2], bits, count, written = byte(e>>16), bits>>e.length(), count-e.length(), written+1
			if e = d.symbols[bits%rootSize]; e&literal == 0 {
				continue
			}
			next[3], bits, count, written = byte(e>>16), bits>>e.length(), count-e.length(), written+1
			continue
		}
		if e&match == 0 {
			if e = d.symbols.lookUp(bits); e&literal != 0 {
				out[written], bits, count, written = byte(e>>16), bits>>e.length(), count-e.length(), written+1
				continue
			} else if e&match == 0 {
				break
			}
		}
		rest := bits >> e.length()
		far := d.distances.lookUp(rest)
		length, distance := e.value(bits), far.value(rest)
		if far&match == 0 || distance > written {
			break
		}
		bits, count = rest>>far.length(), count-e.length()-far.length()
		if from := written - distance; length <= 16 && distance >= length {
			*(*[16]byte)(out[written : written+16]) = *(*[16]byte)(out[from : from+16])
		} else {
			repeat(out[from:written+length], distance)
		}
		written += length
	}
	d.read, d.written, d.bits, d.count = read, written, bits&(1<<count-1), count
}

// repeat fills span with copies of its first period bytes.
func repeat(span []byte, period int) {
	for ; period < len(span); period *= 2 {
		copy(span[period:], span[:period])
	}
}

// decodeRest finishes a block, checking every step.
func (d *decoder) decodeRest() error {
	for d.written < len(d.out) && !d.overran() {
		switch e, value := d.next(&d.symbols); {
		case e&literal != 0:
			d.out[d.written] = byte(value)
			d.written++
		case e&match != 0:
			far, distance := d.next(&d.distances)
			if far&match == 0 || distance > d.written {
				return ErrCorrupt
			}
			end := min(d.written+value, len(d.out))
			repeat(d.out[d.written-distance:end], distance)
			d.written = end
		case e&endOfBlock != 0:
			return nil
		default:
			return ErrCorrupt
		}
	}
	return nil
}
