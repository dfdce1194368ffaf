package report

import (
	"fmt"
	"slices"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
)

// detectionChart draws each run's curve, and a dot where its labels lie. It is nil without two-class runs.
func detectionChart(trials []Trial) *chart {
	var shown []Trial
	var summaries []score.Summary
	var mostAtDots, most float64
	for _, t := range trials {
		if t.Result == nil || t.Result.Metrics.DetectionRate == nil {
			continue
		}
		shown, mostAtDots = append(shown, t), max(mostAtDots, *t.Result.Metrics.FalsePositives)
		summaries = append(summaries, t.Result.Metrics.Summary)
		for _, p := range t.Result.Detection {
			most = max(most, p.FalsePositives)
		}
	}
	if len(shown) == 0 {
		return nil
	}
	// Far to the right of the dots every curve is flat.
	x := axisOver(0, max(mostAtDots, min(most, max(3*mostAtDots, most/100)), 1e-3), 0).titled(score.FalsePositivesTitle(summaries...))
	c := newChart("", large, x, axisOver(0, 100, 0).titled("detection rate, %"))
	for series, t := range shown {
		m := t.Result.Metrics
		// Among many runs, a solver's line would often repeat its classifier's.
		if len(shown) == 1 || !slices.ContainsFunc(m.Stages, func(s result.StageTime) bool { return s.Name == "solver" }) {
			c.line(series, upTo(t.Result.Detection, x.high))
		}
		label := fmt.Sprintf("%s: %.2f%% at %.2f", t.Name, *m.DetectionRate, *m.FalsePositives)
		c.dot(series, point{*m.FalsePositives, *m.DetectionRate}, label)
		c.Legend = append(c.Legend, mark{Series: series % seriesColours, Label: label})
	}
	return &c
}

// upTo cuts a curve where its false positives reach a limit.
func upTo(curve []score.Point, limit float64) []point {
	var points []point
	for i, p := range curve {
		if i > 0 && p.FalsePositives > limit {
			last := points[i-1]
			return append(points, point{limit, last.Y + (p.DetectionRate-last.Y)*(limit-last.X)/(p.FalsePositives-last.X)})
		}
		points = append(points, point{p.FalsePositives, p.DetectionRate})
	}
	return points
}
