package orientation

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

//go:generate go run -modfile=../../../tools.mod generate.go -out polar_amd64.s -stubs stubs_amd64.go -pkg orientation

const (
	// slotCount is the size of the table that stands in for an arctangent.
	slotCount = 2048
	slotScale = slotCount/2 - 0.01 // just short, so that x = 1 has a slot
	tiny      = 1e-20              // so that no gradient is divided by zero
)

// polar replaces each dx with its gradient's magnitude, and writes the slot of its orientation.
func polar(slots []int32, dx, dy []float32) {
	body := 0
	if kernel.AVX2() {
		body = len(slots) &^ 7
		polarAVX2(slots[:body], dx[:body], dy[:body], tiny, slotScale)
	}
	polarPortable(slots[body:], dx[body:], dy[body:])
}

// polarPortable turns each gradient into the upper half plane and onto the
// diamond |x| + |y| = 1, where x alone gives its angle.
func polarPortable(slots []int32, dx, dy []float32) {
	const sign = 1 << 31
	for i := range slots {
		x, y := math.Float32bits(dx[i]), math.Float32bits(dy[i])
		length := math.Float32frombits(x&^sign) + math.Float32frombits(y&^sign) + tiny
		slots[i] = int32(math.Float32frombits(x^y&sign)/length*slotScale + slotScale)
		dx[i] = float32(math.Sqrt(float64(dx[i]*dx[i] + dy[i]*dy[i])))
	}
}

// angleOf is the orientation at the middle of a slot, from 0 to π.
func angleOf(slot int) float64 {
	x := (float64(slot)+0.5)*2/slotCount - 1
	return math.Atan2(1-math.Abs(x), x)
}
