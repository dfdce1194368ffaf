package potts_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/potts/potts"
)

// disc returns a grey image with a bright disc on a striped ground, and its true labels.
func disc(centreX, centreY int) (*potts.Image, []uint8) {
	const side, radius = 96, 20
	samples, labels := make([]uint8, side*side), make([]uint8, side*side)
	for i := range samples {
		x, y := i%side-centreX, i/side-centreY
		samples[i] = uint8(40 + i%5*10)
		if x*x+y*y < radius*radius {
			samples[i], labels[i] = 200, 1
		}
	}
	image, err := potts.NewImage(potts.Shape{Width: side, Height: side}, samples)
	if err != nil {
		log.Fatal(err)
	}
	return image, labels
}

// Train the default pipeline on images in memory, and label a new one.
func Example() {
	ctx := context.Background()
	engine, err := potts.Start(ctx, potts.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	first, firstLabels := disc(30, 30)
	second, secondLabels := disc(60, 50)
	model, err := engine.Train(ctx, nil, potts.Examples{
		Classes:    []string{"ground", "disc"},
		Train:      []potts.Example{{Image: first, Labels: firstLabels}},
		Validation: []potts.Example{{Image: second, Labels: secondLabels}},
	})
	if err != nil {
		log.Fatal(err)
	}

	image, _ := disc(40, 70)
	answer, err := model.Predict(ctx, image, potts.Query{})
	if err != nil {
		log.Fatal(err)
	}
	classAt := func(x, y int) string { return model.Classes()[answer.Labels[y*answer.Width+x]] }
	fmt.Println(classAt(40, 70), classAt(80, 10))
	// Output: disc ground
}

// Train another pipeline on files, save the model, and ask it for the probabilities in one box.
func ExampleEngine_Open() {
	ctx := context.Background()
	engine, err := potts.Start(ctx, potts.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	folder, err := os.MkdirTemp("", "potts")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()

	pipeline, err := potts.LoadPipeline("drf", "potentials.smooth={use: ising}")
	if err != nil {
		log.Fatal(err)
	}
	trained, err := engine.Train(ctx, pipeline, potts.Files("synthetic:count=6,classes=2")) // or a folder, or a dataset file
	if err != nil {
		log.Fatal(err)
	}
	if err := trained.Save(filepath.Join(folder, "model.potts")); err != nil {
		log.Fatal(err)
	}

	model, err := engine.Open(filepath.Join(folder, "model.potts"))
	if err != nil {
		log.Fatal(err)
	}
	image, _ := disc(40, 40) // or one of model.OpenImages("slide.tif")
	answer, err := model.Predict(ctx, image, potts.Query{Box: potts.Rect(10, 20, 42, 36), Probabilities: true})
	if err != nil {
		log.Fatal(err)
	}
	corner := answer.Probabilities.Vector(0)
	fmt.Printf("%d×%d labels of %v; the probabilities add up to %.2f\n", answer.Width, answer.Height, model.Classes(), corner[0]+corner[1])
	// Output: 32×16 labels of [foliage building]; the probabilities add up to 1.00
}
