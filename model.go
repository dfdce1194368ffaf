package potts

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/raster"
)

// A Model is a trained pipeline. It predicts for as long as its engine runs.
type Model struct {
	engine *Engine
	saved  *model.Model
	notes  []string
	times  map[string]time.Duration

	mu        sync.Mutex
	predictor *infer.Predictor // made when first needed
}

// Open reads a model file. Each of sets is a PATH=FOLDER that moves a folder which a stage reads.
func (e *Engine) Open(path string, sets ...string) (*Model, error) {
	saved, err := model.Load(path)
	if err != nil {
		return nil, err
	}
	if err := saved.SetFolders(e.catalog(), sets); err != nil {
		return nil, err
	}
	return &Model{engine: e, saved: saved}, nil
}

// Save writes the model's file, whole or not at all.
func (m *Model) Save(path string) error { return m.copy().Save(path) }

// copy is for what encodes the model, which writes to it.
func (m *Model) copy() *model.Model {
	own := *m.saved
	own.Stages = slices.Clone(own.Stages)
	return &own
}

// Classes are the names of labels 0, 1 and so on.
func (m *Model) Classes() []string { return dataset.ClassNames(m.saved.Classes) }

// Notes are the warnings about the data that the model has just been trained on, and its learner's remarks.
func (m *Model) Notes() []string { return slices.Clone(m.notes) }

// TrainingTimes is the time that each step has just spent in training, over all threads.
// A step that computed nothing is not among them.
func (m *Model) TrainingTimes() map[string]time.Duration { return maps.Clone(m.times) }

// OpenImages is [OpenImages], with stacks' axes and a fourth band read as those of the model's training images were.
func (m *Model) OpenImages(path string) ([]*Image, error) { return openImages(path, m.saved.Reading()) }

// A Prediction is a model's answer for an image, or for a box of one.
type Prediction struct {
	// Mask has the Labels, their Width and Height, and where in the image they lie.
	Mask
	// Probabilities has a channel for each class, if they were asked for. They are NaN where the image has no data.
	Probabilities Field
	// Objects are there if they were asked for, and Numbers has the Number of each pixel's object, or 0.
	Objects []Object
	Numbers []uint32
	// Unlike has a phrase for each way in which the image lies far outside the training data.
	Unlike []string
}

// A Query says what to predict. The zero value asks for the labels of a whole image.
type Query struct {
	// Box, unless it is the zero Box, is the only part to label. Of a large image, only
	// that and its surroundings are computed, so a few labels may differ from those of the whole.
	Box           Box
	Probabilities bool
	// Objects measures the connected regions of the box.
	Objects bool
	ObjectOptions
	// KeepFeatures has the engine keep the features, as far as its memory allows. The same query
	// is then quick, both of this model and of those that [Model.Retrain] makes of it.
	KeepFeatures bool
}

// Predict labels an image.
func (m *Model) Predict(ctx context.Context, image *Image, query Query) (*Prediction, error) {
	return call(ctx, m.engine, func(ctx context.Context) (*Prediction, error) {
		if err := image.check(); err != nil {
			return nil, err
		}
		defer runtime.KeepAlive(m) // see [Model.start]
		predictor, err := m.start(ctx)
		if err != nil {
			return nil, err
		}
		box := query.Box
		if box == (Box{}) {
			box = image.Box()
		}
		if err := image.example.CheckBox(box); err != nil {
			return nil, err
		}
		answer := &Prediction{}
		request := infer.Request{Box: box, Assemble: true, Beliefs: query.Probabilities, KeepFeatures: query.KeepFeatures, Done: func(labelled infer.Labelled) error {
			answer.Mask, answer.Unlike = labelled.Mask, slices.Clone(labelled.Image.Unlike())
			return nil
		}}
		if query.Probabilities {
			if _, err := predictor.Spare("the probabilities", 4*box.Pixels()*len(m.saved.Classes)); err != nil {
				return nil, err
			}
			answer.Probabilities = raster.NewField(raster.Lattice{Frame: reader.Whole(image.example).Frame.WithBox(box), Cell: 1}, len(m.saved.Classes))
			request.Tile = answer.addProbabilities
		}
		if query.Objects {
			if err := answer.measureObjects(&request, predictor, m.saved, image.example, query.ObjectOptions); err != nil {
				return nil, err
			}
		}
		if err := predictor.Predict(ctx, []*dataset.Example{image.example}, request); err != nil {
			return nil, err
		}
		return answer, nil
	})
}

func (p *Prediction) addProbabilities(tile infer.Tile) error {
	all := &p.Probabilities
	return tile.Probabilities(func(y int, row []float32) error {
		line := (y/all.ImageHeight-all.Z)*all.Height + y%all.ImageHeight - all.Y
		copy(all.Row(line)[(tile.Core.Min.X-all.X)*all.Channels:], row)
		return nil
	})
}

// start gives the plugins the model's stages, which they keep until the model is collected as garbage.
func (m *Model) start(ctx context.Context) (*infer.Predictor, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.predictor == nil {
		predictor, err := infer.NewPredictor(ctx, m.engine.core, m.saved)
		if err != nil {
			return nil, err
		}
		m.predictor = predictor
		runtime.AddCleanup(m, (*infer.Predictor).Close, predictor)
	}
	return m.predictor, nil
}
