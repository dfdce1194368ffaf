package conform

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// newTraining serves examples that are all in memory, each in one orientation.
func newTraining(train, validation []wire.Example, classes, threads int) remote.Training {
	data := &protocol.Data{Seed: 1, Train: summarise(train, classes), Validation: summarise(validation, classes)}
	for _, in := range train[0].Inputs {
		data.Inputs = append(data.Inputs, &protocol.Field{Cell: int32(in.Cell), Channels: int32(in.Channels)})
	}
	pass := func(pull *protocol.Pull) iter.Seq2[remote.Batch, error] {
		examples := train
		if pull.Validation {
			examples = validation
		}
		if pull.Images > 0 {
			examples = examples[:min(len(examples), int(pull.Images))]
		}
		if pull.Sampling != nil {
			return samples(examples, pull)
		}
		if pull.MasksOnly {
			examples = slices.Clone(examples)
			for i := range examples {
				examples[i].Inputs = nil
			}
		}
		return func(yield func(remote.Batch, error) bool) {
			for batch := range slices.Chunk(examples, 2) {
				if !yield(remote.Batch{Examples: batch}, nil) {
					return
				}
			}
		}
	}
	return remote.Training{Data: data, Threads: threads, Pass: pass}
}

func summarise(examples []wire.Example, classes int) *protocol.Split {
	split := &protocol.Split{Images: int32(len(examples)), Labelled: make([]int64, classes)}
	for _, e := range examples {
		split.Pixels += int64(e.Frame.Pixels())
		for _, label := range e.Mask {
			if int(label) < classes {
				split.Labelled[label]++
			}
		}
	}
	if len(examples) > 0 {
		bySize := slices.SortedFunc(slices.Values(examples), func(a, b wire.Example) int { return a.Frame.Pixels() - b.Frame.Pixels() })
		median := bySize[len(bySize)/2].Frame
		split.Width, split.Height = int32(median.Width), int32(median.Height)
	}
	return split
}

// A candidate is a cell that a sample may be taken from.
type candidate struct {
	image, cell int32
	label       uint8
	wait        float64 // in a race that the first few win
}

// draw chooses cells without replacement, and returns them for each image.
func draw(examples []wire.Example, pull *protocol.Pull) (chosen [][]candidate, total int) {
	var (
		candidates []candidate
		counts     [raster.Ignored + 1]float64
	)
	for image, e := range examples {
		on, _ := raster.Finest(e.Inputs)
		labels, _ := raster.Mask{Frame: e.Frame, Labels: e.Mask}.CellLabels(on.Cell)
		for cell, label := range labels {
			if label != raster.Ignored || pull.Sampling.Unlabelled {
				candidates = append(candidates, candidate{image: int32(image), cell: int32(cell), label: label})
				counts[label]++
			}
		}
	}
	if count := int(pull.Sampling.Count); count > 0 && count < len(candidates) {
		random := rand.New(rand.NewPCG(pull.Seed, 0))
		for i, c := range candidates {
			candidates[i].wait = random.ExpFloat64() * math.Pow(counts[c.label], pull.Sampling.Balance)
		}
		slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.wait, b.wait) })
		candidates = candidates[:count]
	}
	chosen = make([][]candidate, len(examples))
	for _, c := range candidates {
		chosen[c.image] = append(chosen[c.image], c)
	}
	return chosen, len(candidates)
}

func samples(examples []wire.Example, pull *protocol.Pull) iter.Seq2[remote.Batch, error] {
	return func(yield func(remote.Batch, error) bool) {
		chosen, total := draw(examples, pull)
		for image, cells := range chosen {
			batch, joined := remote.Batch{Total: total}, raster.Join(examples[image].Inputs)
			for _, c := range cells {
				batch.Values = append(batch.Values, joined.Vector(int(c.cell))...)
				batch.Labels, batch.Images = append(batch.Labels, c.label), append(batch.Images, c.image)
			}
			if len(cells) > 0 && !yield(batch, nil) {
				return
			}
		}
	}
}
