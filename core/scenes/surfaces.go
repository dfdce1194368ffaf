package scenes

import (
	"math/rand/v2"
	"sync"
)

type rgb struct{ r, g, b float32 }

func (c rgb) times(k float32) rgb { return rgb{c.r * k, c.g * k, c.b * k} }

func (c rgb) towards(d rgb, share float32) rgb {
	return rgb{c.r + (d.r-c.r)*share, c.g + (d.g-c.g)*share, c.b + (d.b-c.b)*share}
}

// A shader gives a surface's colour at a pixel.
type shader func(x, y float32) rgb

// near is a random colour within spread of c.
func (l *landscape) near(c rgb, spread float32) rgb {
	return rgb{c.r + l.between(-spread, spread), c.g + l.between(-spread, spread), c.b + l.between(-spread, spread)}
}

func (l *landscape) oneOf(colours ...rgb) rgb {
	return l.near(colours[l.random.IntN(len(colours))], 0.04)
}

func (l *landscape) plain(c rgb, roughness float32) shader {
	shift := l.between(0, noiseSide)
	return func(x, y float32) rgb { return c.times(1 + roughness*noise(2*x+shift, 2*y+shift)) }
}

func (l *landscape) leaves() shader {
	green := rgb{0.24, 0.41, 0.18}
	base := l.oneOf(green, green, rgb{0.17, 0.32, 0.2}, rgb{0.36, 0.47, 0.2}, rgb{0.3, 0.42, 0.27}, rgb{0.55, 0.4, 0.18})
	tips := base.towards(rgb{0.66, 0.7, 0.3}, 0.45)
	pace, contrast, shift := l.between(1.6, 3.2), l.between(0.4, 0.9), l.between(0, noiseSide)
	return func(x, y float32) rgb {
		clump, leaf := noise(0.55*x+shift, 0.55*y), noise(pace*(0.8*x+0.6*y), pace*(0.8*y-0.6*x)+shift)
		return base.towards(tips, 0.3+clump).times(1 + contrast*leaf + 0.45*clump)
	}
}

func (l *landscape) meadow() shader {
	base, shift := l.oneOf(rgb{0.42, 0.56, 0.24}, rgb{0.33, 0.5, 0.22}, rgb{0.56, 0.56, 0.3}), l.between(0, noiseSide)
	return func(x, y float32) rgb {
		return base.times(1 + 0.2*noise(5*x, 2*y+shift) + 0.2*noise(0.15*x+shift, 0.7*y))
	}
}

func (l *landscape) clouds(horizon float32) shader {
	zenith := l.oneOf(rgb{0.33, 0.55, 0.88}, rgb{0.45, 0.64, 0.88}, rgb{0.62, 0.67, 0.74})
	haze := l.oneOf(rgb{0.78, 0.86, 0.93}, rgb{0.92, 0.85, 0.76})
	cover, shift := l.between(-0.3, 0.4), l.between(0, noiseSide)
	return func(x, y float32) rgb {
		cloud := cover + 1.5*noise(0.1*x+shift, 0.26*y+shift) + 0.25*noise(0.5*x, 0.9*y+shift)
		return zenith.towards(haze, min(1, y/horizon)).towards(rgb{0.94, 0.94, 0.95}, min(0.9, max(0, cloud)))
	}
}

func (l *landscape) rock() shader {
	base, shift := l.oneOf(rgb{0.46, 0.5, 0.6}, rgb{0.53, 0.49, 0.47}), l.between(0, noiseSide)
	return func(x, y float32) rgb {
		return base.times(1 + 0.3*noise(0.5*x+0.3*y+shift, 0.3*y) + 0.1*noise(2*x, 2*y))
	}
}

func (l *landscape) ripples() shader {
	deep := l.oneOf(rgb{0.2, 0.38, 0.55}, rgb{0.25, 0.42, 0.42}, rgb{0.42, 0.56, 0.72}, rgb{0.38, 0.43, 0.48})
	shift := l.between(0, noiseSide)
	return func(x, y float32) rgb {
		return deep.towards(rgb{0.75, 0.83, 0.9}, 0.15+0.35*noise(0.5*x+shift, 4*y)+0.2*noise(0.2*x, 0.3*y+shift))
	}
}

func (l *landscape) asphalt(edge curve, width float32) shader {
	surface := l.plain(l.near(rgb{1, 1, 1.02}, 0.04).times(l.between(0.3, 0.58)), 0.1)
	marked := l.chance(0.7)
	return func(x, y float32) rgb {
		if marked && fraction(x/(34*l.unit)) < 0.5 && abs(y-edge(x)-width/2) < 0.9 {
			return rgb{0.85, 0.84, 0.78}
		}
		return surface(x, y)
	}
}

// facade is a wall with rows of windows, which on some walls hardly show.
func (l *landscape) facade(left, top, width, tilt float32) shader {
	colour := l.oneOf(rgb{0.66, 0.36, 0.27}, rgb{0.84, 0.77, 0.62}, rgb{0.56, 0.56, 0.57}, rgb{0.85, 0.85, 0.83},
		rgb{0.5, 0.6, 0.7}, rgb{0.46, 0.52, 0.36}, rgb{0.7, 0.55, 0.33})
	wall, glass := l.plain(colour, l.between(0.04, 0.2)), l.oneOf(rgb{0.14, 0.18, 0.24}, rgb{0.27, 0.38, 0.5})
	bay, storey := width/float32(int(width/(l.between(11, 22)*l.unit))), l.between(14, 24)*l.unit
	wide, tall, clarity := l.between(0.2, 0.34), l.between(0.2, 0.3), min(1, l.between(0.1, 2))
	return func(x, y float32) rgb {
		across, down := (x-left)/bay, (y-top-tilt*(x-left))/storey
		c := wall(x, y)
		switch {
		case abs(fraction(across)-0.5) < wide && abs(fraction(down)-0.55) < tall:
			shine := 1 + 0.8*noise(37*float32(int(across))+left, 53*float32(int(down)))
			return c.towards(glass.times(shine), clarity)
		case fraction(down) < 0.07:
			return c.times(1 - 0.2*clarity)
		}
		return c
	}
}

func (l *landscape) tiles(tilt float32) shader {
	surface := l.plain(l.oneOf(rgb{0.55, 0.26, 0.2}, rgb{0.3, 0.31, 0.35}, rgb{0.4, 0.32, 0.24}), 0.2)
	return func(x, y float32) rgb { return surface(x, y).times(0.85 + 0.3*fraction((y-tilt*x)/4)) }
}

// fraction is how far v lies past the whole number below it.
func fraction(v float32) float32 {
	v -= float32(int(v))
	if v < 0 {
		return v + 1
	}
	return v
}

const noiseSide = 256

var noiseTable [noiseSide][noiseSide]float32

// noise is a smooth random surface, mostly within ±0.6, with bumps about ten
// units wide. [prepareNoise] must have been called.
func noise(x, y float32) float32 {
	if x < 0 {
		x = -x
	}
	if y < 0 {
		y = -y
	}
	col, row := int(x), int(y)
	across, down := x-float32(col), y-float32(row)
	upper, lower := &noiseTable[uint8(row)], &noiseTable[uint8(row+1)]
	a := upper[uint8(col)] + (upper[uint8(col+1)]-upper[uint8(col)])*across
	b := lower[uint8(col)] + (lower[uint8(col+1)]-lower[uint8(col)])*across
	return a + (b-a)*down
}

// prepareNoise blurs white noise with three box filters each way, which is
// close to a Gaussian and so favours no direction.
var prepareNoise = sync.OnceFunc(func() {
	random := rand.New(rand.NewPCG(1, 2))
	for y := range noiseSide {
		for x := range noiseSide {
			noiseTable[y][x] = 12 * (random.Float32() - 0.5)
		}
	}
	const box = 7
	for range 6 {
		before := noiseTable
		for y := range noiseSide {
			for x := range noiseSide {
				var sum float32
				for i := range box {
					sum += before[y][uint8(x+i)]
				}
				noiseTable[x][y] = sum / box // transposed, so that passes alternate
			}
		}
	}
})
