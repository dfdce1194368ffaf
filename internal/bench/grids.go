package main

import (
	"archive/zip"
	"math"
	"math/rand/v2"
	"os"

	"github.com/potts/potts/sdk/npy"
)

// A square is a synthetic Potts grid, with whole costs.
type square struct {
	side, labels int
	cost         func(node, label int) int32
	weight       func(from, to int) int32
}

// grid saves a square as an .npz file.
func (b *bench) grid(name string, s square) string {
	var unary, right, down []int32
	for node := range s.side * s.side {
		for label := range s.labels {
			unary = append(unary, s.cost(node, label))
		}
		if node%s.side+1 < s.side {
			right = append(right, s.weight(node, node+1))
		}
		if node/s.side+1 < s.side {
			down = append(down, s.weight(node, node+s.side))
		}
	}
	file := must(os.Create(b.path("synthetic-" + name + ".npz")))
	archive := zip.NewWriter(file)
	check(npy.Write(must(archive.Create("unary.npy")), []int{s.side, s.side, s.labels}, unary))
	check(npy.Write(must(archive.Create("right.npy")), []int{s.side, s.side - 1}, right))
	check(npy.Write(must(archive.Create("down.npy")), []int{s.side - 1, s.side}, down))
	check(archive.Close())
	check(file.Close())
	return file.Name()
}

func randomFor(side int) *rand.Rand { return rand.New(rand.NewPCG(1, uint64(side))) }

// noise has independent costs below 100, and weights below strength.
func noise(side int, strength int32) square {
	random := randomFor(side)
	return square{side, 2, func(_, _ int) int32 { return random.Int32N(100) }, func(_, _ int) int32 { return random.Int32N(strength) }}
}

// discs has patches of labels under noise, with edges that are cheaper along their rims. A larger square has more of them.
func discs(side, labels int, strength int32) square {
	const nodesPerDisc, widest = 2500, 60
	random, truth := randomFor(side), make([]int, side*side)
	for range len(truth) / nodesPerDisc {
		cx, cy, radius, label := random.IntN(side), random.IntN(side), 5+random.IntN(widest), random.IntN(labels)
		for y := max(cy-radius, 0); y < min(cy+radius, side); y++ {
			for x := max(cx-radius, 0); x < min(cx+radius, side); x++ {
				if (x-cx)*(x-cx)+(y-cy)*(y-cy) < radius*radius {
					truth[y*side+x] = label
				}
			}
		}
	}
	cost := func(node, label int) int32 {
		if label == truth[node] {
			return random.Int32N(300)
		}
		return 50 + random.Int32N(300)
	}
	return square{side, labels, cost, func(from, to int) int32 {
		if truth[from] != truth[to] {
			return random.Int32N(strength)
		}
		return strength/2 + random.Int32N(strength)
	}}
}

// seeds is a noisy picture of one disc. Only its middle and the picture's rim have costs, and edges follow the contrast.
func seeds(side int) square {
	const middle, disc, rim, forbidden = 0.05, 0.3, 0.48, 100000
	radius := func(node int) float64 {
		return math.Hypot(float64(node%side)/float64(side)-0.5, float64(node/side)/float64(side)-0.5)
	}
	random, picture := randomFor(side), make([]float64, side*side)
	for node := range picture {
		picture[node] = random.NormFloat64() / 2
		if radius(node) < disc {
			picture[node]++
		}
	}
	cost := func(node, label int) int32 {
		if label == 0 && radius(node) < middle || label == 1 && radius(node) > rim {
			return forbidden
		}
		return 0
	}
	return square{side, 2, cost, func(from, to int) int32 {
		difference := picture[from] - picture[to]
		return 1 + int32(100*math.Exp(-difference*difference))
	}}
}
