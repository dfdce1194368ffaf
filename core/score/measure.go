package score

// A Measure is one of the figures by which runs are compared.
type Measure struct {
	Key   string // in metrics.json
	Title string
	Unit  string // "%" or nothing
	// Of returns nil if the summary lacks the figure.
	Of func(Summary) *float64
}

// Measures are in the order in which tables show them.
var Measures = []Measure{
	{"false_positives_per_image", "FP per image", "", func(s Summary) *float64 { return s.FalsePositives }},
	{"detection_rate", "detection", "%", func(s Summary) *float64 { return s.DetectionRate }},
	{"global_accuracy", "global accuracy", "%", func(s Summary) *float64 { return &s.GlobalAccuracy }},
	{"average_accuracy", "average accuracy", "%", func(s Summary) *float64 { return &s.AverageAccuracy }},
	{"mean_iou", "mean IoU", "%", func(s Summary) *float64 { return &s.MeanIoU }},
}

// Heading is the title with its unit.
func (m Measure) Heading() string {
	if m.Unit == "" {
		return m.Title
	}
	return m.Title + " " + m.Unit
}
