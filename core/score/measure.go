package score

// A Measure is one of the figures by which runs are compared.
type Measure struct {
	Key   string // in metrics.json
	title string
	Unit  string // "%" or nothing
	// Of returns nil if the summary lacks the figure.
	Of func(Summary) *float64
}

const falsePositivesKey = "false_positives_per_image"

// Measures are in the order in which tables show them.
var Measures = []Measure{
	{"mean_iou", "mean IoU", "%", func(s Summary) *float64 { return &s.MeanIoU }},
	{"mean_dice", "mean Dice", "%", func(s Summary) *float64 { return &s.MeanDice }},
	{"global_accuracy", "global accuracy", "%", func(s Summary) *float64 { return &s.GlobalAccuracy }},
	{"average_accuracy", "average accuracy", "%", func(s Summary) *float64 { return &s.AverageAccuracy }},
	{"detection_rate", "detection", "%", func(s Summary) *float64 { return s.DetectionRate }},
	{falsePositivesKey, "", "", func(s Summary) *float64 { return s.FalsePositives }},
	{"object_recall", "object recall", "%", func(s Summary) *float64 { return s.ObjectRecall }},
	{"object_precision", "object precision", "%", func(s Summary) *float64 { return s.ObjectPrecision }},
	{"object_f1", "object F1", "%", func(s Summary) *float64 { return s.ObjectF1 }},
}

// Title names the measure above the figures of some runs.
func (m Measure) Title(runs ...Summary) string {
	if m.Key == falsePositivesKey {
		return FalsePositivesTitle(runs...)
	}
	return m.title
}

// Heading is the title with its unit.
func (m Measure) Heading(runs ...Summary) string {
	if m.Unit == "" {
		return m.Title(runs...)
	}
	return m.Title(runs...) + " " + m.Unit
}

// FalsePositivesTitle says what the runs' false positives count, so that nobody takes them for objects.
func FalsePositivesTitle(runs ...Summary) string {
	unit := ""
	for _, s := range runs {
		switch {
		case unit == "":
			unit = s.DetectionUnit
		case s.DetectionUnit != "" && s.DetectionUnit != unit:
			unit = "pixels or cells"
		}
	}
	return "false-positive " + unit + " per image"
}
