package orientation

import "math"

const (
	// slotCount is the size of the table that stands in for an arctangent.
	slotCount = 2048
	slotScale = slotCount/2 - 0.01 // just short, so that x = 1 has a slot
	tiny      = 1e-20              // so that no gradient is divided by zero
)

// gradients are the argument of polar, which replaces each dx with its gradient's magnitude, and writes the slot of its orientation.
type gradients struct {
	slots       []int32
	dx, dy      []float32
	tiny, scale float32
}

func toPolar(slots []int32, dx, dy []float32) {
	polar(&gradients{slots, dx[:len(slots)], dy[:len(slots)], tiny, slotScale})
}

// polarPortable turns each gradient into the upper half plane and onto the
// diamond |x| + |y| = 1, where x alone gives its angle.
func polarPortable(p *gradients) {
	const sign = 1 << 31
	slots, dx, dy := p.slots, p.dx, p.dy
	for i := range slots {
		x, y := math.Float32bits(dx[i]), math.Float32bits(dy[i])
		length := math.Float32frombits(x&^sign) + math.Float32frombits(y&^sign) + p.tiny
		slots[i] = int32(math.Float32frombits(x^y&sign)/length*p.scale + p.scale)
		dx[i] = float32(math.Sqrt(float64(dx[i]*dx[i] + dy[i]*dy[i])))
	}
}

// angleOf is the orientation at the middle of a slot, from 0 to π.
func angleOf(slot int) float64 {
	x := (float64(slot)+0.5)*2/slotCount - 1
	return math.Atan2(1-math.Abs(x), x)
}
