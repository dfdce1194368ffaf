package table

import (
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
)

func TestUsersTextStaysText(t *testing.T) {
	table := Table{Header: []string{"name", "gain"}, Labels: 1}
	table.Add("=1+1", "-2.5")
	table.Add("<b>|\x1b", "10.0")
	for _, c := range [][2]string{
		{table.Text(), "name   gain\n=1+1   -2.5\n<b>|\ufffd  10.0\n"},
		{table.CSV(), "name,gain\n'=1+1,-2.5\n<b>|\x1b,10.0\n"},
		{table.Markdown(), "| name    | gain |\n| ------- | ---: |\n| =1+1    | -2.5 |\n| \\<b>\\|\ufffd | 10.0 |\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got\n%swant\n%s", c[0], c[1])
		}
	}
}

func TestWithinKeepsToTheWidthAndLosesNothing(t *testing.T) {
	wide := Table{Header: []string{"row", "first figure", "aside", "a second figure with a long heading"}, Labels: 1}
	wide.Add("a name of several words", "1.00", "2.00", "3.00")
	wide.Add(strings.Repeat("界", 30), "4.00", "5.00", "6.00")
	for width := 40; width < 130; width++ {
		text := wide.Within(width, 1, "aside")
		for line := range strings.Lines(text) {
			if runewidth.StringWidth(line) > width || strings.Contains(line, "1.00") != strings.Contains(line, "2.00") {
				t.Fatalf("at %d:\n%s", width, text)
			}
		}
		if strings.Count(text, ".00") != 6 || strings.Count(text, "界")%30 != 0 {
			t.Fatalf("at %d:\n%s", width, text)
		}
	}
}
