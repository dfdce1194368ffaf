package score

import (
	"fmt"
	"math"

	"github.com/potts/potts/internal/table"
)

// A Summary is the content of metrics.json. Accuracies are percentages, to two decimals.
type Summary struct {
	GlobalAccuracy  float64 `json:"global_accuracy"`
	AverageAccuracy float64 `json:"average_accuracy"`
	MeanIoU         float64 `json:"mean_iou"`
	// These two are set for two classes, the first only if a positive cell exists.
	DetectionRate  *float64 `json:"detection_rate,omitempty"`
	FalsePositives *float64 `json:"false_positives_per_image,omitempty"`
	// The caller fills in the times.
	TrainSeconds   float64 `json:"train_seconds"`
	PredictSeconds float64 `json:"predict_seconds"`

	Images  int     `json:"images"`
	Classes []Class `json:"classes"`
}

// A Class has one class's figures. Each is nil where it would divide by zero.
type Class struct {
	Name      string   `json:"name"`
	Pixels    int64    `json:"pixels"` // in the truth
	Accuracy  *float64 `json:"accuracy"`
	Precision *float64 `json:"precision"`
	IoU       *float64 `json:"iou"`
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
	pixels, cells := Total(images, len(classNames))
	s := Summary{
		GlobalAccuracy: round(pixels.GlobalAccuracy()), AverageAccuracy: round(pixels.AverageAccuracy()),
		MeanIoU: round(pixels.MeanIoU()), Images: len(images),
	}
	for i, name := range classNames {
		right, actual, predicted := pixels.Class(i)
		class := Class{Name: name, Pixels: actual, Accuracy: share(right, actual), Precision: share(right, predicted)}
		if actual > 0 {
			class.IoU = new(round(iou(right, actual, predicted)))
		}
		s.Classes = append(s.Classes, class)
	}
	if len(classNames) == 2 && len(images) > 0 {
		found, positives, claimed := cells.Class(1)
		s.DetectionRate = share(found, positives)
		s.FalsePositives = new(round(float64(claimed-found) / float64(len(images))))
	}
	return s
}

func share(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(round(percent(part, whole)))
}

func round(x float64) float64 { return math.RoundToEven(100*x) / 100 }

// Share is a class's percentage of the labelled pixels.
func (s Summary) Share(c Class) *float64 {
	var all int64
	for _, class := range s.Classes {
		all += class.Pixels
	}
	return share(c.Pixels, all)
}

// Table returns the per-class figures as text, with the overall ones below.
func (s Summary) Table() string {
	t := table.Table{Header: []string{"class", "pixels %", "accuracy %", "precision %", "IoU %"}, Labels: 1}
	for _, c := range s.Classes {
		t.Add(c.Name, Format(s.Share(c)), Format(c.Accuracy), Format(c.Precision), Format(c.IoU))
	}
	text := fmt.Sprintf("%s\nglobal accuracy %.2f%%, average accuracy %.2f%%, mean IoU %.2f%%\n",
		t.Text(), s.GlobalAccuracy, s.AverageAccuracy, s.MeanIoU)
	if s.DetectionRate != nil {
		text += fmt.Sprintf("detection rate %.2f%% at %.2f false positives an image\n", *s.DetectionRate, *s.FalsePositives)
	}
	return text
}

// Format writes a figure to two decimals, or a dash if there is none.
func Format(figure *float64) string {
	if figure == nil {
		return table.None
	}
	return fmt.Sprintf("%.2f", *figure)
}
