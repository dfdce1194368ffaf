// Package convnet is a small convolutional encoder and decoder, for flat images and volumes alike.
//
// network.go lays out the layers, and convolution.go computes one. pool.go and crop.go
// choose what is trained on, and loss.go, muon.go and train.go do the training.
// Prediction streams rows through the layers, in the order that stream.go finds.
package convnet

import (
	"errors"
	"fmt"
	"sync"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "convnet".
var Stage = sdk.Classifier[convnet]("convnet").Doc(`A small U-Net, trained from nothing on crops around the labelled pixels.
It learns its own filters, so the bands alone are enough input, and it is best at thin and small structures. It takes flat images
and volumes, whole masks and scribbles. Each input enters at the level that has its resolution, so wide, coarse inputs cost little.
Crops are turned and zoomed as they are, so inputs whose channels have a direction help less than others.`)

type convnet struct {
	Cell   int   `default:"auto" min:"1" doc:"side of the output's cells, in pixels; auto is the finest input's, doubled for as long as the masks lose little detail"`
	Widths []int `default:"auto" min:"1" max:"512" doc:"channels at each level, from the finest; multiples of 16 are fastest; auto grows with the work and the classes, and has as many levels as a crop has room for"`

	Work  float64 `default:"1" min:"0.001" doc:"multiplies the training that the pipeline's effort gives it"`
	Steps int     `default:"auto" min:"1" doc:"batches to train on; auto follows from effort and work, and is less for a very small set"`
	Batch int     `default:"auto" min:"1" max:"64" doc:"crops in a batch; auto is 4, or 2 for volumes"`
	Side  int     `default:"auto" min:"1" max:"512" doc:"a crop's width and height, in cells; auto is 64, or for volumes 32 (16 with quick effort), and no more than the images need"`
	Depth int     `default:"auto" min:"1" max:"512" doc:"a crop's depth, in cells; auto is as deep as it is wide, and 1 looks at each slice alone"`
	Rate  float64 `default:"auto" min:"1e-6" max:"1" doc:"the highest learning rate; auto is lower the more steps there are"`
	Decay float64 `default:"0.05" min:"0" max:"1" doc:"weight decay"`

	Settle sdk.Auto[float64] `min:"0" max:"1" doc:"share of the steps, at the end, whose crops are not turned or zoomed and whose pixels count alike; auto is 0.25, and less for a very small set"`

	Balance float64 `default:"0.5" min:"0" max:"1" doc:"share of crops that lie on an object of a class drawn evenly; the others lie on any labelled pixel"`
	Objects float64 `default:"0.25" min:"0" max:"1" doc:"0 weighs all pixels of a class alike, and 1 all its objects, up to a limit; the commonest class always has 0"`
	Dice    float64 `default:"1" min:"0" doc:"weight of the classes' mean Dice in the loss, beside the cross-entropy"`

	Orientations int     `default:"auto" choices:"1,2,4,8" doc:"2 allows mirrored crops, 4 upside-down ones, and 8 any turn; auto is 2 if some class keeps to the top or the bottom, 4 if the images share a grain, else 8"`
	Zoom         float64 `default:"1.4" min:"1" max:"4" doc:"the most that a crop is enlarged or reduced; 1 also keeps to quarter turns"`
	Jitter       float64 `default:"0.3" min:"0" max:"2" doc:"the most that a crop's contrast and levels change, in standard deviations"`
	Megapixels   float64 `default:"100" min:"0.01" doc:"about the most that it reads to cut crops from; lower it if the inputs are slow to compute"`

	Layout  Layout    `state:""`
	Weights []float32 `state:""`

	trained func() *network // with its weights packed
}

func (m *convnet) Prepare() error {
	const mostLevels = 8
	if len(m.Widths) > mostLevels {
		return fmt.Errorf("widths has %d levels; give at most %d", len(m.Widths), mostLevels)
	}
	if m.Weights != nil && len(m.Weights) != newNetwork(&m.Layout).weights {
		return errors.New("its saved weights do not fit its layers; train the model again")
	}
	m.trained = sync.OnceValue(func() *network {
		n := newNetwork(&m.Layout)
		n.pack(m.Weights)
		return n
	})
	return nil
}

func (m *convnet) Traits(setup sdk.Setup) sdk.Traits {
	traits := sdk.Traits{Volumes: true}
	if setup.Data != nil {
		traits.FitMemory = m.fitMemory(setup)
	}
	if m.Weights == nil {
		return traits
	}
	coarsest := m.Layout.Levels[len(m.Layout.Levels)-1]
	traits.Align, traits.AlignZ = coarsest.Cell, coarsest.CellDepth
	traits.Reach, traits.ReachZ = m.Layout.reach()
	traits.Scratch = newNetwork(&m.Layout).bytesPerPixel()
	return traits
}

func (m *convnet) Fit(c *sdk.Call, data *sdk.Data) error {
	if err := m.deriveCell(data); err != nil {
		return err
	}
	m.shape(c.Classes, data)
	examples := newPool(&m.Layout, c.Rand())
	if err := m.fill(examples, data); err != nil {
		return err
	}
	if len(examples.examples) == 0 {
		return errors.New("the training images have no labelled pixel")
	}
	m.Layout.place(data.Inputs, examples.scalers())
	if err := m.deriveOrientations(data.Train, examples); err != nil {
		return err
	}
	m.deriveSteps(data.Effort, examples)
	t, err := newTrainer(m, c, examples)
	if err != nil {
		return err
	}
	m.Weights = t.weights
	return t.run()
}

// fill reads all images if they are few enough, and otherwise large parts of them around labelled pixels.
func (m *convnet) fill(examples *pool, data *sdk.Data) error {
	const (
		cropsAcross = 3   // a part is so many crops wide
		balance     = 0.5 // rare classes get more parts than their area would give them
	)
	pass, pixels := sdk.Pass{Images: survey.Images(data.Train, m.Megapixels)}, m.pixelsToKeep(data)
	if read := data.Train.Pixels / int64(data.Train.Images) * int64(min(pass.Images, data.Train.Images)); read <= pixels {
		return data.Train.Examples(pass, examples.add)
	}
	level := m.Layout.Levels[0]
	part := raster.Point{
		X: min(cropsAcross*m.Side*level.Cell, data.Train.Width), Y: min(cropsAcross*m.Side*level.Cell, data.Train.Height),
		Z: min(cropsAcross*m.Depth*level.CellDepth, max(data.Train.Depth, 1)),
	}
	count := max(1, int(pixels)/(part.X*part.Y*part.Z))
	return data.Train.Crops(sdk.Cropping{Pass: pass, Count: count, Width: part.X, Height: part.Y, Depth: part.Z, Balance: balance}, examples.add)
}
