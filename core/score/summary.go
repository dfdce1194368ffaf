package score

import "math"

// A Summary is the content of metrics.json. Accuracies are percentages, to two decimals.
type Summary struct {
	MeanIoU         float64  `json:"mean_iou"`
	MeanDice        float64  `json:"mean_dice"`
	GlobalAccuracy  float64  `json:"global_accuracy"`
	AverageAccuracy float64  `json:"average_accuracy"`
	Baseline        Baseline `json:"baseline"`
	// These three are set for two classes, the first only if a positive cell exists.
	DetectionRate  *float64 `json:"detection_rate,omitempty"`
	FalsePositives *float64 `json:"false_positives_per_image,omitempty"`
	DetectionUnit  string   `json:"detection_unit,omitempty"` // what they count: "pixels" or "cells"
	// These three are set where objects are counted, unless they would divide by zero.
	ObjectRecall    *float64 `json:"object_recall,omitempty"`
	ObjectPrecision *float64 `json:"object_precision,omitempty"`
	ObjectF1        *float64 `json:"object_f1,omitempty"`
	// The caller fills in the times.
	TrainSeconds   float64 `json:"train_seconds"`
	PredictSeconds float64 `json:"predict_seconds"`

	Images  int     `json:"images"`
	Classes []Class `json:"classes"`
	// Objects is set where the truth consists of objects.
	Objects *Objects `json:"objects,omitempty"`
}

// A Baseline is what a model would score by giving every pixel the commonest class of the truth.
type Baseline struct {
	Class          string  `json:"class"`
	MeanIoU        float64 `json:"mean_iou"`
	GlobalAccuracy float64 `json:"global_accuracy"`
}

// A Class has one class's figures. Each is nil where it would divide by zero.
type Class struct {
	Name            string   `json:"name"`
	Pixels          int64    `json:"pixels"`           // in the truth
	PredictedPixels int64    `json:"predicted_pixels"` // among those that the truth labels
	Accuracy        *float64 `json:"accuracy"`         // the recall
	Precision       *float64 `json:"precision"`
	IoU             *float64 `json:"iou"`
	Dice            *float64 `json:"dice"`
}

// Total adds up the images' confusions. cells is zero unless there are two classes.
func Total(images []Image, classes int) (pixels, cells Confusion) {
	pixels, cells = make(Confusion, classes*classes), make(Confusion, 4)
	for _, image := range images {
		for _, e := range image.Pixels {
			pixels[e.Truth*classes+e.Predicted] += e.Count
		}
		for i, count := range image.Cells {
			cells[i] += count
		}
	}
	return pixels, cells
}

// Summarise returns the figures of a set of images.
func Summarise(images []Image, classNames []string) Summary {
	return summarise(images, classNames, round)
}

// Unrounded is [Summarise] with the [Measures] in full precision, for small differences between them.
func Unrounded(images []Image, classNames []string) Summary {
	return summarise(images, classNames, func(x float64) float64 { return x })
}

func summarise(images []Image, classNames []string, round func(float64) float64) Summary {
	pixels, cells := Total(images, len(classNames))
	s := Summary{
		MeanIoU: round(pixels.MeanIoU()), MeanDice: round(pixels.MeanDice()),
		GlobalAccuracy: round(pixels.GlobalAccuracy()), AverageAccuracy: round(pixels.AverageAccuracy()), Images: len(images),
	}
	for i, name := range classNames {
		o := pixels.overlap(i)
		class := Class{Name: name, Pixels: o.Actual, PredictedPixels: o.Predicted, Precision: share(o.Right, o.Predicted)}
		if o.Actual > 0 {
			class.Accuracy, class.IoU, class.Dice = new(round(o.Recall())), new(round(o.IoU())), new(round(o.Dice()))
		}
		s.Classes = append(s.Classes, class)
	}
	s.Baseline, s.Objects = baselineOf(s.Classes), summariseObjects(images, classNames)
	if s.Objects != nil {
		s.rateObjects(round)
	}
	if len(classNames) == 2 && len(images) > 0 {
		positive := cells.overlap(1)
		if positive.Actual > 0 {
			s.DetectionRate = new(round(positive.Recall()))
		}
		s.FalsePositives = new(round(float64(positive.Predicted-positive.Right) / float64(len(images))))
		s.DetectionUnit = "cells"
		if cells.total() == pixels.total() {
			s.DetectionUnit = "pixels"
		}
	}
	return s
}

func baselineOf(classes []Class) Baseline {
	var commonest Class
	var all, present int64
	for _, class := range classes {
		if class.Pixels > commonest.Pixels {
			commonest = class
		}
		all, present = all+class.Pixels, present+min(class.Pixels, 1)
	}
	// The commonest class's IoU is its share of the pixels, and every other's is 0.
	right := percent(commonest.Pixels, all)
	return Baseline{Class: commonest.Name, MeanIoU: round(right / float64(max(present, 1))), GlobalAccuracy: round(right)}
}

func share(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(round(percent(part, whole)))
}

func round(x float64) float64 { return math.RoundToEven(100*x) / 100 }
