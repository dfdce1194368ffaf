package result

import (
	"fmt"
	"strings"

	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/internal/table"
)

// DataName names the data set, and says if it is synthetic.
func (m Metrics) DataName() string {
	if m.Synthetic && !strings.Contains(m.Data, "synthetic") {
		return m.Data + " (synthetic)"
	}
	return m.Data
}

// Scored says what the figures were measured on.
func (m Metrics) Scored() string {
	data := m.DataName()
	if m.HeldOut != "" {
		return fmt.Sprintf("%s: held-out %s of the training split", data, m.HeldOut)
	}
	if m.Split == "all" {
		return fmt.Sprintf("%s: all %d images", data, m.Images)
	}
	return fmt.Sprintf("%s: %s", data, phrase.Count(m.Images, m.Split+" image"))
}

// Text returns the figures as a terminal shows them.
func (m Metrics) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s on %s\n\n%s\n", m.Pipeline, m.Scored(), m.Summary.Text())

	if len(m.Choices) > 0 {
		choices := table.Table{Header: []string{"tried on held-out pixels", "outcome", "gain in mean IoU"}, Labels: 2}
		for _, c := range m.Choices {
			choices.Add(c.Title(), c.Outcome(), c.GainText())
		}
		text.WriteString(choices.Text() + "\n")
	}
	times := table.Table{Header: []string{"stage", "use", "training, s", "predicting, s"}, Labels: 2}
	add := func(name, use string, training, predicting float64) {
		times.Add(name, use, fmt.Sprintf("%.2f", training), fmt.Sprintf("%.2f", predicting))
	}
	for _, s := range m.Stages {
		if s.Cached {
			s.Use += " (cached)"
		}
		add(s.Name, s.Use, s.TrainSeconds, s.PredictSeconds)
	}
	add(fmt.Sprintf("elapsed, with --threads %d", m.Threads), "", m.TrainSeconds, m.PredictSeconds)
	text.WriteString(times.Text())
	fmt.Fprintf(&text, "\nStage times add up all threads. Separate processes cost %.2f s. Kernels: %s.\n", m.OverheadSeconds, m.Kernels)
	return text.String()
}
