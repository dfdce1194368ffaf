package png

import (
	"encoding/binary"
	"fmt"

	"github.com/potts/potts/core/imageio/internal/raw"
)

// PNG stores each byte as its difference from a prediction, which a row's
// filter makes from the bytes to the left and above.
const (
	filterNone = iota
	filterSub
	filterUp
	filterAverage
	filterPaeth
)

// unfilter undoes the rows' filters and removes their filter bytes, in place.
func unfilter(filtered []byte, rows, pixelBytes int) ([]byte, error) {
	stride := len(filtered) / rows
	above := make([]byte, stride-1)
	for y := range rows {
		filter, row := filtered[y*stride], filtered[y*(stride-1):][:stride-1]
		copy(row, filtered[y*stride+1:])
		switch filter {
		case filterNone:
		case filterSub:
			raw.AddLeft(row, pixelBytes)
		case filterUp:
			undoUp(row, above)
		case filterAverage:
			undoAverage(row, above, pixelBytes)
		case filterPaeth:
			undoPaeth(row, above, pixelBytes)
		default:
			return nil, fmt.Errorf("the file is damaged: row %d has no valid filter", y)
		}
		above = row
	}
	return filtered[:rows*(stride-1)], nil
}

// undoUp adds eight bytes at a time, leaving out the top bits so that no carry crosses.
func undoUp(row, above []byte) {
	const tops = 0x8080808080808080
	i := 0
	for above = above[:len(row)]; i < len(row)-7; i += 8 {
		a, b := binary.LittleEndian.Uint64(row[i:i+8]), binary.LittleEndian.Uint64(above[i:i+8])
		binary.LittleEndian.PutUint64(row[i:i+8], (a&^tops+b&^tops)^((a^b)&tops))
	}
	for ; i < len(row); i++ {
		row[i] += above[i]
	}
}

func undoAverage(row, above []byte, pixelBytes int) {
	for i := range pixelBytes {
		row[i] += above[i] / 2
	}
	for i := pixelBytes; i < len(row); i++ {
		row[i] += byte((int(row[i-pixelBytes]) + int(above[i])) / 2)
	}
}

func undoPaeth(row, above []byte, pixelBytes int) {
	above = above[:len(row)]
	if pixelBytes == 3 {
		// The three bands do not wait for each other, so they overlap in the processor.
		var r, g, b, cornerR, cornerG, cornerB int
		for i := 0; i < len(row)-2; i += 3 {
			r = int(row[i] + paeth(r, int(above[i]), cornerR))
			g = int(row[i+1] + paeth(g, int(above[i+1]), cornerG))
			b = int(row[i+2] + paeth(b, int(above[i+2]), cornerB))
			cornerR, cornerG, cornerB = int(above[i]), int(above[i+1]), int(above[i+2])
			row[i], row[i+1], row[i+2] = byte(r), byte(g), byte(b)
		}
		return
	}
	for first := range pixelBytes {
		var left, corner int
		for i := first; i < len(row); i += pixelBytes {
			row[i] += paeth(left, int(above[i]), corner)
			left, corner = int(row[i]), int(above[i])
		}
	}
}

// paeth returns whichever neighbour is nearest to left + up - corner. Put this
// way it compiles to conditional moves, and photographs defeat branch prediction.
func paeth(left, up, corner int) byte {
	low, high := min(left, up), max(left, up)
	pivot, nearest := 3*corner-up-left, corner
	if high <= pivot {
		nearest = low
	}
	if pivot <= low {
		nearest = high
	}
	return byte(nearest)
}
