package flow

import (
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/raster"
)

// A sampler draws cells for a Fit. It first counts each piece's cells by class,
// from the masks alone, so that it computes only pieces that give a sample and
// can hand them over as they come.
type sampler struct {
	*feed
	from       source
	unlabelled bool // all cells are one group, whatever their class
	cell       int
	channels   int
	seed       uint64

	targets []*node
	draws   []draw // for each piece of the pass
	total   int
	place   map[*dataset.Example]int32
}

// A draw says how many cells of each group a piece has, and how many it gives.
type draw struct{ has, gives []int }

func (f *feed) sampler(from source, pieces []piece, how *protocol.Sampling, random *rand.Rand) (pass[remote.Batch], error) {
	s := &sampler{feed: f, from: from, unlabelled: how.Unlabelled, cell: raster.WholeImage, seed: random.Uint64(), place: map[*dataset.Example]int32{}}
	all := pass[remote.Batch]{flow: f.Flow, do: s.gather, lend: true}
	if len(f.stage.In) == 0 {
		return all, errors.New("stage " + f.stage.Name + " asked for samples, but has no input to sample")
	}
	for i, e := range from.examples {
		s.place[e] = int32(i)
	}
	for _, input := range s.fields() {
		s.cell, s.channels = min(s.cell, f.shape(input).Cell), s.channels+f.shape(input).Channels
	}
	for _, input := range s.fields() {
		if s.selects(input) {
			all.targets = append(all.targets, input.inputs...)
		} else {
			all.targets = append(all.targets, input)
		}
	}
	counts, err := s.count(pieces)
	if err != nil {
		return all, err
	}
	for i, gives := range allot(counts, int(how.Count), how.Balance, random) {
		if n := sum(gives); n > 0 {
			all.pieces, s.draws, s.total = append(all.pieces, pieces[i]), append(s.draws, draw{counts[i], gives}), s.total+n
			all.extra = append(all.extra, 4*n*s.channels)
		}
	}
	s.targets = all.targets
	return all, nil
}

func (s *sampler) fields() []*node { return s.inputs[:len(s.stage.In)] }

// selects reports whether an input can be asked for the sampled cells alone.
func (s *sampler) selects(input *node) bool {
	_, ok := input.selector()
	return ok && s.shape(input).Cell == s.cell
}

func (s *sampler) count(pieces []piece) ([][]int, error) {
	if !s.unlabelled {
		return s.census(s.from, pieces, s.cell)
	}
	counts := make([][]int, len(pieces))
	for i, p := range pieces {
		core := s.coreCells(p)
		counts[i] = []int{core.Dx() * core.Dy()}
	}
	return counts, nil
}

func (s *sampler) coreCells(p piece) image.Rectangle {
	core := p.localCore()
	return image.Rectangle{core.Min.Div(s.cell), core.Max.Add(image.Pt(s.cell-1, s.cell-1)).Div(s.cell)}
}

// allot says how many cells of each group each piece gives, for count in all.
func allot(counts [][]int, count int, balance float64, random *rand.Rand) [][]int {
	if len(counts) == 0 {
		return nil
	}
	totals := make([]int, len(counts[0]))
	gives := make([][]int, len(counts))
	for i, has := range counts {
		gives[i] = make([]int, len(has))
		for group, n := range has {
			totals[group] += n
		}
	}
	for group, quota := range quotas(totals, count, balance) {
		// Systematic sampling: each piece gives its share, and rounding errors don't add up.
		carry := random.IntN(max(totals[group], 1))
		for i := 0; quota > 0 && i < len(counts); i++ {
			carry += counts[i][group] * quota
			gives[i][group], carry = carry/totals[group], carry%totals[group]
		}
	}
	return gives
}

// quotas shares count among groups in proportion to size^(1−balance). A group
// that is too small gives all that it has, and the others make up for it.
func quotas(sizes []int, count int, balance float64) []int {
	if count <= 0 || count >= sum(sizes) {
		return sizes
	}
	shares, full := make([]int, len(sizes)), make([]bool, len(sizes))
	weight := func(group int) float64 { return math.Pow(float64(sizes[group]), 1-balance) }
	for changed := true; changed; {
		changed = false
		left, weights := count, 0.0
		for group, size := range sizes {
			if full[group] {
				left -= size
			} else {
				weights += weight(group)
			}
		}
		for group, size := range sizes {
			if !full[group] {
				shares[group] = min(int(float64(left)*weight(group)/weights), size)
				full[group] = shares[group] == size
				changed = changed || full[group]
			}
		}
	}
	return shares
}

// choose picks the cells that the pass's i-th piece gives, ascending, with their labels.
func (s *sampler) choose(p piece, i int) (cells []int32, labels []uint8, err error) {
	all, err := s.cellLabels(s.from, p, s.cell)
	if err != nil {
		return nil, nil, err
	}
	var left, wanted [raster.Ignored + 1]int
	copy(left[:], s.draws[i].has)
	copy(wanted[:], s.draws[i].gives)
	random := rand.New(rand.NewPCG(s.seed, uint64(i)))
	core, cols := s.coreCells(p), raster.Lattice{Frame: p.frame, Cell: s.cell}.Cols()
	for y := core.Min.Y; y < core.Max.Y; y++ {
		for cell := y*cols + core.Min.X; cell < y*cols+core.Max.X; cell++ {
			group := all[cell]
			if s.unlabelled {
				group = 0
			}
			if wanted[group] > 0 && random.IntN(left[group]) < wanted[group] {
				cells, labels = append(cells, int32(cell)), append(labels, all[cell])
				wanted[group]--
			}
			left[group]--
		}
	}
	return cells, labels, nil
}

// gather computes a batch's samples.
func (s *sampler) gather(ctx context.Context, b *batch) (remote.Batch, error) {
	sent := remote.Batch{Total: s.total}
	cells := make([][]int32, len(b.pieces))
	for i, p := range b.pieces {
		chosen, labels, err := s.choose(p, b.first+i)
		if err != nil {
			return sent, err
		}
		cells[i], sent.Labels = chosen, append(sent.Labels, labels...)
		for range chosen {
			sent.Images = append(sent.Images, s.place[p.example])
		}
	}
	err := b.evaluate(ctx, s.targets...)
	if err == nil {
		sent.Values, err = arena.Make[float32](b.scratch, len(sent.Labels)*s.channels)
	}
	first := 0
	for _, input := range s.fields() {
		if err == nil {
			err = s.fill(ctx, b, input, cells, sent.Values[first:])
		}
		first += s.shape(input).Channels
	}
	return sent, err
}

// fill writes one input's channels at the start of each sample's row.
func (s *sampler) fill(ctx context.Context, b *batch, input *node, cells [][]int32, rows []float32) error {
	values := b.values[input]
	if call, _ := input.selector(); s.selects(input) {
		examples, err := call.examples(b, input, b.all())
		if err != nil {
			return err
		}
		for i := range examples {
			examples[i].Cells = cells[i]
		}
		if values, err = call.forward(ctx, b, input, remote.Job{Examples: examples}, b.scratch); err != nil {
			return err
		}
	}
	row := 0
	for i, value := range values {
		if s.selects(input) {
			for at := range cells[i] {
				copy(rows[(row+at)*s.channels:], value.Field.Vector(at))
			}
		} else {
			value.Field.Gather(rows[row*s.channels:], s.channels, s.cell, cells[i])
		}
		row += len(cells[i])
	}
	return nil
}
