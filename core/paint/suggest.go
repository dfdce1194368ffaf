package paint

import (
	"cmp"
	"context"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts"
)

// A suggestion is a square without labels, in which the model is uncertain.
type suggestion struct {
	Picture int `json:"picture"`
	X       int `json:"x"`
	Y       int `json:"y"`
	Radius  int `json:"radius"`

	uncertainty int
}

// suggest has the sketch look at a few parts of the folder, and returns the place where it is least sure.
// The first look is at the picture in view. Each seed looks at other parts.
func (p *Painter) suggest(ctx context.Context, inView *picture, seed uint64) (suggestion, error) {
	const looks = 8
	s, err := p.board.await(ctx, state.sketchIsCurrent)
	if err := cmp.Or(err, s.sketch.err); err != nil {
		return suggestion{}, err
	}
	random, pictures := rand.New(rand.NewPCG(seed, uint64(s.revision))), p.folder.pictures
	best, order := suggestion{uncertainty: -1}, random.Perm(len(pictures))
	type part struct {
		picture *picture
		corner  image.Point
	}
	var seen []part
	for look := range looks {
		on := inView
		if look > 0 {
			on = pictures[order[look%len(order)]]
		}
		corner := image.Pt(random.IntN(on.Width), random.IntN(on.Height)).Div(tileSide).Mul(tileSide) // a tile, whose features may be known
		if slices.Contains(seen, part{on, corner}) {
			continue
		}
		seen = append(seen, part{on, corner})
		found, failure := p.leastSure(ctx, s.sketch.model, on, image.Rect(0, 0, tileSide, tileSide).Add(corner).Intersect(on.bounds()))
		err = cmp.Or(err, failure) // one bad picture does not matter, if others give a place
		if failure == nil && found.uncertainty > best.uncertainty {
			best = found
		}
	}
	if best.uncertainty < 0 {
		return best, cmp.Or(err, refusal("all the places that were looked at have labels already"))
	}
	return best, nil
}

func (p *Painter) leastSure(ctx context.Context, model *trained, on *picture, area image.Rectangle) (suggestion, error) {
	const radius = 16
	best := suggestion{uncertainty: -1}
	m, err := p.labels.mask(on)
	if err != nil {
		return best, err
	}
	predicted, err := p.answer(ctx, model, on, area, true)
	if err != nil {
		return best, err
	}
	painted, size := m.read(area, 2*radius), shrunk(area, 2*radius)
	sums := make([]int, len(painted))
	for pixel := range predicted.values {
		square := image.Pt(pixel%area.Dx(), pixel/area.Dx()).Div(2 * radius)
		sums[square.Y*size.X+square.X] += int(predicted.uncertainty(pixel))
	}
	for square, sum := range sums {
		if painted[square] == potts.Unlabelled && sum > best.uncertainty {
			x, y := area.Min.X+square%size.X*2*radius+radius, area.Min.Y+square/size.X*2*radius+radius
			best = suggestion{on.id, min(x, area.Max.X-1), min(y, area.Max.Y-1), radius, sum}
		}
	}
	return best, nil
}
