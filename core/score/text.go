package score

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/internal/table"
)

// Text returns the figures as a terminal shows them, the most telling first.
func (s Summary) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "mean IoU %.2f%%, mean Dice %.2f%%\n%s\n", s.MeanIoU, s.MeanDice, table.Printable(s.Baseline.String()))
	if warning := s.Warning(); warning != "" {
		text.WriteString("\n" + table.Wrap("WARNING: "+warning, ""))
	}
	t := table.Table{Header: []string{"class", "IoU %", "Dice %", "recall %", "precision %", "true area %", "predicted area %"}, Labels: 1}
	for _, c := range s.Classes {
		t.Add(c.Name, Format(c.IoU), Format(c.Dice), Format(c.Accuracy), Format(c.Precision), s.Area(c.Pixels), s.Area(c.PredictedPixels))
	}
	fmt.Fprintf(&text, "\n%s\nglobal accuracy %.2f%%, average accuracy %.2f%%\n", t.Text(), s.GlobalAccuracy, s.AverageAccuracy)
	if s.DetectionRate != nil {
		fmt.Fprintf(&text, "detection rate %.2f%% at %.2f %s\n", *s.DetectionRate, *s.FalsePositives, FalsePositivesTitle(s))
	}
	return text.String() + s.Objects.Text()
}

func (b Baseline) String() string {
	return fmt.Sprintf("Always answering \"%s\", the commonest class, would score mean IoU %.2f%% and global accuracy %.2f%%.",
		b.Class, b.MeanIoU, b.GlobalAccuracy)
}

// leastGain is the lead over the baseline, in points of mean IoU, that a few lucky pixels cannot give.
const leastGain = 1

// Warning says why the figures must not be trusted, or is empty.
func (s Summary) Warning() string {
	present := 0
	for _, c := range s.Classes {
		if c.Pixels > 0 {
			present++
		}
	}
	switch {
	case present == 1:
		return fmt.Sprintf("The scored images hold only the class \"%s\", so these figures cannot show that the model is "+
			"better than always answering it. Score it on images that hold the other classes too.", s.Baseline.Class)
	case present > 1 && s.MeanIoU < s.Baseline.MeanIoU+leastGain:
		return fmt.Sprintf("This model is no better than always answering \"%s\". Do not use it. "+
			"Check that the masks fit their images, and label more of the other classes.", s.Baseline.Class)
	}
	return ""
}

// Warnings returns the warnings of some named runs as paragraphs for a terminal, each once.
func Warnings(names []string, runs []Summary, width int) string {
	concerned := map[string][]string{}
	for i, s := range runs {
		if warning := s.Warning(); warning != "" {
			concerned[warning] = append(concerned[warning], names[i])
		}
	}
	var text strings.Builder
	for _, warning := range slices.Sorted(maps.Keys(concerned)) {
		text.WriteString("\n" + table.Paragraph("WARNING for "+strings.Join(concerned[warning], "; ")+": "+warning, width))
	}
	return text.String()
}

// Area writes a number of pixels as a percentage of all that were scored. A small area keeps three digits.
func (s Summary) Area(pixels int64) string {
	var all int64
	for _, class := range s.Classes {
		all += class.Pixels
	}
	area, decimals := percent(pixels, all), 2
	if area > 0 {
		decimals = max(decimals, 2-int(math.Floor(math.Log10(area))))
	}
	return strconv.FormatFloat(area, 'f', decimals, 64)
}

// Format writes a figure to two decimals, or a dash if there is none.
func Format(figure *float64) string {
	if figure == nil {
		return table.None
	}
	return fmt.Sprintf("%.2f", *figure)
}
