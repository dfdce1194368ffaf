package table

import "testing"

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
