package paint

import (
	"context"
	"errors"
	"image"
	"slices"

	"github.com/potts/potts"
	"github.com/potts/potts/core/score"
)

const (
	folds = 3
	// placeSide is that of the squares which are held out whole, since neighbouring pixels repeat each other.
	placeSide = 64
)

var errTooFewPlaces = errors.New("a score needs two classes that are each painted at two places")

// score is the sketch's mean IoU on labels that it did not train on, by cross-validation.
func (s *sketcher) score(ctx context.Context, data potts.Examples) (float64, error) {
	foldOf, err := dealPlaces(data)
	if err != nil {
		return 0, err
	}
	classes := len(data.Classes)
	total := make(score.Confusion, classes*classes)
	for fold := range uint8(folds) {
		rest, held := potts.Examples{Classes: data.Classes}, make([][]uint8, len(data.Train))
		for i, example := range data.Train {
			example.Labels, held[i] = slices.Clone(example.Labels), unlabelled(len(example.Labels))
			for pixel, own := range foldOf[i] {
				if own == fold {
					example.Labels[pixel], held[i][pixel] = potts.Unlabelled, example.Labels[pixel]
				}
			}
			rest.Train = append(rest.Train, example)
		}
		model, err := s.engine.Train(ctx, s.pipeline, rest)
		if err != nil {
			return 0, err
		}
		for i, example := range data.Train {
			if !slices.Contains(foldOf[i], fold) {
				continue
			}
			predicted, err := model.Predict(ctx, example.Image, potts.Query{})
			if err != nil {
				return 0, err
			}
			for at, count := range score.Count(potts.Mask{Frame: predicted.Frame, Labels: held[i]}, predicted.Mask, classes) {
				total[at] += count
			}
		}
	}
	return total.MeanIoU(), nil
}

// dealPlaces gives each labelled pixel a fold. Each class's places are dealt to the folds in turn.
// A class that has only one place is never held out, as nothing could then predict it.
func dealPlaces(data potts.Examples) (foldOf [][]uint8, err error) {
	type place struct {
		example int
		square  image.Point
		label   uint8
	}
	dealt, places := map[place]int{}, make([]int, len(data.Classes))
	for i, example := range data.Train {
		own, width := unlabelled(len(example.Labels)), example.Image.Box().Width()
		for pixel, label := range example.Labels {
			if label == potts.Unlabelled {
				continue
			}
			at := place{i, image.Pt(pixel%width, pixel/width).Div(placeSide), label}
			turn, found := dealt[at]
			if !found {
				turn = places[label]
				dealt[at] = turn
				places[label]++
			}
			own[pixel] = uint8(turn % folds)
		}
		foldOf = append(foldOf, own)
	}
	for i, example := range data.Train {
		for pixel, label := range example.Labels {
			if label != potts.Unlabelled && places[label] < 2 {
				foldOf[i][pixel] = potts.Unlabelled
			}
		}
	}
	if len(slices.DeleteFunc(places, func(count int) bool { return count < 2 })) < 2 {
		return nil, errTooFewPlaces
	}
	return foldOf, nil
}
