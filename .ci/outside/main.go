// Command outside uses the Go API from another module: it trains on images in
// memory, and predicts from eight goroutines. CI runs it under the race detector.
package main

import (
	"context"
	"fmt"
	"log"

	"golang.org/x/sync/errgroup"

	"github.com/potts/potts"
)

const side = 64

// square is a bright square on a dark ground.
func square(left int) (potts.Example, error) {
	samples, labels := make([]uint8, side*side), make([]uint8, side*side)
	for i := range samples {
		samples[i] = uint8(30 + i%7)
		if x, y := i%side-left, i/side-20; x >= 0 && x < 24 && y >= 0 && y < 24 {
			samples[i], labels[i] = 220, 1
		}
	}
	image, err := potts.NewImage(potts.Shape{Width: side, Height: side}, samples)
	return potts.Example{Image: image, Labels: labels}, err
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Eight goroutines found their squares.")
}

func run(ctx context.Context) error {
	engine, err := potts.Start(ctx, potts.Options{})
	if err != nil {
		return err
	}
	defer engine.Close()
	example, err := square(10)
	if err != nil {
		return err
	}
	model, err := engine.Train(ctx, nil, potts.Examples{Classes: []string{"ground", "square"}, Train: []potts.Example{example}})
	if err != nil {
		return err
	}
	var all errgroup.Group
	for i := range 8 {
		all.Go(func() error { return find(ctx, model, 4*i) })
	}
	return all.Wait()
}

func find(ctx context.Context, model *potts.Model, left int) error {
	example, err := square(left)
	if err != nil {
		return err
	}
	answer, err := model.Predict(ctx, example.Image, potts.Query{})
	if err != nil {
		return err
	}
	wrong := 0
	for i, label := range answer.Labels {
		if label != example.Labels[i] {
			wrong++
		}
	}
	if wrong > side*side/20 {
		return fmt.Errorf("the square at %d has %d wrong labels", left, wrong)
	}
	return nil
}
