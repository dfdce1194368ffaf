package scenes

import (
	"math"
	"math/rand/v2"
)

// A landscape is things laid over each other from back to front.
type landscape struct {
	width, height int
	unit          float32 // pixels for one pixel of a landscape of the usual height
	random        *rand.Rand
	things        []thing
	owners        []int32 // for each pixel, the thing in front
}

type thing struct {
	label uint8
	shade shader
}

// A curve gives a height in the picture for each column.
type curve func(x float32) float32

func compose(random *rand.Rand, width, height, classes int) *landscape {
	l := &landscape{width: width, height: height, random: random, owners: make([]int32, width*height)}
	l.unit = min(1, max(0.25, float32(height)/landscapeHeight))
	h := float32(height)
	horizon := h * l.between(0.55, 0.72)

	if classes > sky {
		l.things = append(l.things, thing{sky, l.clouds(horizon)})
	} else {
		l.things = append(l.things, thing{foliage, l.leaves()})
	}
	if classes > mountain && l.chance(0.7) {
		l.below(thing{mountain, l.rock()}, l.wavy(horizon-0.36*h, 0.26*h, 0.16))
	}
	l.below(thing{foliage, l.leaves()}, l.wavy(horizon-l.between(0.1, 0.28)*h, 0.16*h, 0.3))
	ground := thing{foliage, l.leaves()}
	if classes > grass {
		ground = thing{grass, l.meadow()}
	}
	l.below(ground, l.wavy(horizon, 0.02*h, 0.2))
	l.scatter(60, 190, func(x float32) { l.tree(x, horizon, l.between(24, 46)) })
	l.scatter(85, 230, func(x float32) { l.house(x, horizon+l.between(0.01, 0.05)*h) })
	l.scatter(70, 260, func(x float32) { l.tree(x, horizon+0.06*h, l.between(12, 32)) })

	near := horizon + 0.07*h
	if classes > road && l.chance(0.75) {
		wide := (h - near) * l.between(0.3, 0.55)
		edge := l.wavy(near, 0.03*h, 0.03)
		l.fill(thing{road, l.asphalt(edge, wide)}, 0, float32(width), func(x float32) (float32, float32) {
			return edge(x), edge(x) + wide
		})
		if classes > car {
			l.scatter(70, 240, func(x float32) { l.vehicle(x, edge(x)+wide*l.between(0.4, 0.9)) })
		}
		near += wide
	}
	if classes > water && l.chance(0.65) {
		l.below(thing{water, l.ripples()}, l.wavy(near+(h-near)*l.between(0.1, 0.4), 0.07*h, 0.08))
	}
	l.scatter(120, 500, func(x float32) { l.crown(x, h, l.between(14, 34)*l.unit) })
	return l
}

func (l *landscape) between(low, high float32) float32 { return low + (high-low)*l.random.Float32() }

func (l *landscape) chance(p float32) bool { return l.random.Float32() < p }

// scatter places things across the landscape, at gaps within the given bounds.
func (l *landscape) scatter(least, most float32, place func(x float32)) {
	width := float32(l.width)
	for x := l.between(0, min(least*l.unit, width/2)); x < width; x += l.between(least, most) * l.unit {
		place(x)
	}
}

// wavy is a curve that strays from a level by about sway; pace sets how quickly.
func (l *landscape) wavy(level, sway, pace float32) curve {
	row := l.between(0, noiseSide)
	return func(x float32) float32 { return level + sway*noise(x*pace/l.unit+row, row) }
}

// fill gives a thing the pixels that span returns for each column from left to right.
func (l *landscape) fill(t thing, left, right float32, span func(x float32) (top, bottom float32)) {
	owner := int32(len(l.things))
	l.things = append(l.things, t)
	for x := max(0, int(left)); x < min(l.width, int(right)); x++ {
		top, bottom := span(float32(x))
		for y := max(0, int(top)); y < min(l.height, int(bottom)); y++ {
			l.owners[y*l.width+x] = owner
		}
	}
}

func (l *landscape) below(t thing, edge curve) {
	l.fill(t, 0, float32(l.width), func(x float32) (float32, float32) { return edge(x), float32(l.height) })
}

func (l *landscape) tree(x, foot, radius float32) {
	radius *= l.unit
	middle := foot - radius*l.between(1.1, 1.7)
	bark := l.plain(l.near(rgb{0.3, 0.23, 0.16}, 0.05), 0.3)
	l.fill(thing{foliage, bark}, x-radius/9, x+radius/9, func(float32) (float32, float32) { return middle, foot })
	l.crown(x, middle, radius)
}

// crown draws a ragged ball of leaves, lit from above.
func (l *landscape) crown(x, y, radius float32) {
	leaves, ragged := l.leaves(), l.wavy(1, 0.4, 1.3)
	lit := func(px, py float32) rgb { return leaves(px, py).times(1 + (y-py+(x-px)/2)/(3.5*radius)) }
	l.fill(thing{foliage, lit}, x-radius, x+radius, func(px float32) (float32, float32) {
		half := float32(math.Sqrt(float64(max(0, radius*radius-(px-x)*(px-x)))))
		return y - half*ragged(px), y + 0.8*half*ragged(px+300)
	})
}

// house draws a front wall, a side wall in shadow and, unless it is tall, a pitched roof.
func (l *landscape) house(middle, foot float32) {
	width, height := l.between(48, 115)*l.unit, l.between(38, 125)*l.unit
	left, right, eaves := middle-width/2, middle+width/2, foot-height
	tilt, depth := l.between(-0.08, 0.08), l.between(0.15, 0.4)*width
	front := l.facade(left, eaves, width, tilt)
	top := func(x float32) float32 { return eaves + tilt*(x-left) }
	l.fill(thing{building, front}, left, right, func(x float32) (float32, float32) { return top(x), foot })

	const recede = 0.3
	side := func(x, y float32) rgb { return front(left+1.6*(x-right), y-recede*(x-right)).times(0.62) }
	l.fill(thing{building, side}, right, right+depth, func(x float32) (float32, float32) {
		return top(right) + recede*(x-right), foot - 0.1*(x-right)
	})
	if height < 90*l.unit {
		rise, overhang := l.between(12, 26)*l.unit, 4*l.unit
		from, to := left-overhang, right+depth+overhang
		l.fill(thing{building, l.tiles(tilt)}, from, to, func(x float32) (float32, float32) {
			return top(x) - min(rise, 1.1*(x-from), 1.1*(to-x)), top(x) + 1 + recede*max(0, x-right)
		})
	}
}

func (l *landscape) vehicle(middle, foot float32) {
	half, tall := l.between(17, 25)*l.unit, l.between(15, 19)*l.unit
	paint := l.near(rgb{0.5, 0.42, 0.45}, 0.45)
	shade := func(x, y float32) rgb {
		along, up := abs(x-middle)/half, (foot-y)/tall
		switch {
		case up < 0.3 && abs(along-0.58) < 0.18:
			return rgb{0.07, 0.07, 0.08}
		case up > 0.62 && up < 0.9 && along > 0.05 && along < 0.45:
			return rgb{0.2, 0.27, 0.33}
		}
		return paint.times(0.75 + 0.5*up)
	}
	l.fill(thing{car, shade}, middle-half, middle+half, func(x float32) (float32, float32) {
		along, bottom := abs(x-middle)/half, foot
		if abs(along-0.58) > 0.16 {
			bottom -= 0.16 * tall
		}
		return foot - tall*min(1, max(0.58, 1.7-1.7*along)), bottom
	})
}

// paint writes the landscape as 8-bit colour, as a camera would see it: under
// uneven light, slightly soft, and with sensor noise.
func (l *landscape) paint(out []uint8) {
	light, grain := l.near(rgb{1, 1, 1}, 0.07).times(l.between(0.8, 1.15)), l.between(0.02, 0.07)
	shadows, state := l.between(0, noiseSide), l.random.Uint32()
	above := make([]rgb, l.width)
	for y := range l.height {
		var before rgb
		for x, owner := range l.owners[y*l.width:][:l.width] {
			fx, fy := float32(x), float32(y)
			c := l.things[owner].shade(fx, fy).times(1 + 0.16*noise(0.05*fx+shadows, 0.07*fy+shadows))
			sharp := c
			if x > 0 && y > 0 {
				c = c.towards(before.towards(above[x], 0.5), 0.3)
			}
			before, above[x] = sharp, sharp
			state = state*1664525 + 1013904223
			speck := grain * (float32(state>>24)/255 - 0.5)
			pixel := out[3*(y*l.width+x):][:3]
			pixel[0], pixel[1], pixel[2] = toByte(c.r*light.r+speck), toByte(c.g*light.g+speck), toByte(c.b*light.b+speck)
		}
	}
}

func toByte(v float32) uint8 { return uint8(min(255, max(0, int32(255*v)))) }

func abs(v float32) float32 { return max(v, -v) }
