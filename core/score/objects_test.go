package score

import (
	"strings"
	"testing"

	"github.com/potts/potts/core/objects"
)

func TestObjectsAreMeasures(t *testing.T) {
	for want, counts := range map[string]objects.Counts{
		"75.00 50.00 60.00": {True: 4, Found: 3, Missed: 1, Predicted: 6, False: 3},
		"0.00 - 0.00":       {True: 4, Missed: 4},
		"- 0.00 -":          {Predicted: 2, False: 2},
	} {
		s := Summarise([]Image{{Pixels: []Entry{{Count: 1}}, Objects: []ClassObjects{{1, counts}}}}, []string{"ground", "cell"})
		var got []string
		for _, m := range Measures {
			if strings.HasPrefix(m.Key, "object_") {
				got = append(got, Format(m.Of(s)))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v gave %v, not %s", counts, got, want)
		}
	}
}
