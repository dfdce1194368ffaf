// Package pack compresses labels and the like while they wait in memory. It is safe for concurrent use.
package pack

import (
	"slices"

	"github.com/klauspost/compress/zstd"
)

// window is small because labels repeat from row to row, and each thread's encoder holds one.
const window = 1 << 16

// These fail only for options that are not valid. The bytes never leave the process, so they need no checksum.
var (
	encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window), zstd.WithEncoderCRC(false))
	decoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
)

// Compress returns a compressed copy, without the encoder's spare room.
func Compress(plain []byte) []byte {
	const usualRatio = 16 // given no room, the encoder allocates as much as the plain bytes take
	return slices.Clone(encoder.EncodeAll(plain, make([]byte, 0, len(plain)/usualRatio)))
}

// Expand appends to a buffer, which may be nil, the bytes that [Compress] was given.
func Expand(buffer, packed []byte) ([]byte, error) { return decoder.DecodeAll(packed, buffer) }
