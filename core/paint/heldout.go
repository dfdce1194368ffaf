package paint

import (
	"context"
	"errors"
	"image"
	"slices"

	"github.com/potts/potts"
	"github.com/potts/potts/core/score"
)

const folds = 3

var errTooFewStrokes = errors.New("a score needs two classes that each have two strokes")

// score is the sketch's mean IoU on labels that it did not train on, by cross-validation.
func (s *sketcher) score(ctx context.Context, now state) (float64, error) {
	data, err := s.examples(ctx, now)
	if err != nil {
		return 0, err
	}
	foldOf, err := dealStrokes(data)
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
		model, err := now.sketch.model.Retrain(ctx, rest)
		if err != nil {
			return 0, err
		}
		for i, example := range data.Train {
			if !slices.Contains(foldOf[i], fold) {
				continue
			}
			predicted, err := model.Predict(ctx, example.Image, potts.Query{KeepFeatures: true})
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

// dealStrokes gives each labelled pixel a fold. A stroke is held out whole, since its pixels repeat each other.
// Each class's strokes are dealt to the folds in turn. A class's only stroke is never held out, as nothing could then predict it.
func dealStrokes(data potts.Examples) (foldOf [][]uint8, err error) {
	strokes := make([]int, len(data.Classes))
	for _, example := range data.Train {
		area, left, own := example.Image.Box().Plane(), slices.Clone(example.Labels), unlabelled(len(example.Labels))
		for pixel := range left {
			label := left[pixel]
			if label == potts.Unlabelled {
				continue
			}
			flood(left, area, image.Pt(pixel%area.Dx(), pixel/area.Dx()), potts.Unlabelled, func(y, from, to int) {
				for x := from; x < to; x++ {
					own[y*area.Dx()+x] = uint8(strokes[label] % folds)
				}
			})
			strokes[label]++
		}
		foldOf = append(foldOf, own)
	}
	for i, example := range data.Train {
		for pixel, label := range example.Labels {
			if label != potts.Unlabelled && strokes[label] < 2 {
				foldOf[i][pixel] = potts.Unlabelled
			}
		}
	}
	if len(slices.DeleteFunc(strokes, func(count int) bool { return count < 2 })) < 2 {
		return nil, errTooFewStrokes
	}
	return foldOf, nil
}
