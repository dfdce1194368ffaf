// Package table writes rows of text for a terminal, as Markdown and as CSV. In
// each, users' text stays text: it never becomes an escape code, markup or a formula.
package table

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// None stands in a cell that has no figure.
const None = "-"

// A Table is a header and rows of the same length.
type Table struct {
	Header []string
	Rows   [][]string
	Labels int // how many leading columns are aligned left; the rest are figures
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Text returns the table in aligned columns.
func (t *Table) Text() string {
	var text strings.Builder
	for _, row := range t.aligned(Printable) {
		text.WriteString(strings.TrimRight(strings.Join(row, strings.Repeat(" ", gap)), " ") + "\n")
	}
	return text.String()
}

var markup = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "<", `\<`, "&", `\&`, "~", `\~`, "$", `\$`)

// Escape makes one line of text safe within Markdown.
func Escape(text string) string { return markup.Replace(Printable(text)) }

// Markdown returns the table in GitHub's Markdown.
func (t *Table) Markdown() string {
	rows := t.aligned(Escape)
	rule := make([]string, len(t.Header))
	for i, title := range rows[0] {
		rule[i] = strings.Repeat("-", max(runewidth.StringWidth(title), 2))
		if i >= t.Labels {
			rule[i] = rule[i][1:] + ":"
		}
	}
	var text strings.Builder
	for _, row := range slices.Insert(rows, 1, rule) {
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return text.String()
}

// CSV returns the table for a spreadsheet.
func (t *Table) CSV() string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(t.escaped(CSVCell)) // a Builder never fails
	return text.String()
}

// CSVCell puts an apostrophe before a text that a spreadsheet would read as a formula.
func CSVCell(cell string) string {
	_, err := strconv.ParseFloat(cell, 64)
	if first := strings.TrimSpace(cell); err != nil && first != "" && strings.Contains("=+-@", first[:1]) {
		return "'" + cell
	}
	return cell
}

// Printable replaces the characters that would steer a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// escaped returns the header and the rows.
func (t *Table) escaped(escape func(string) string) [][]string {
	rows := slices.Concat([][]string{t.Header}, t.Rows)
	for r, row := range rows {
		rows[r] = make([]string, len(row))
		for c, cell := range row {
			rows[r][c] = escape(cell)
		}
	}
	return rows
}

func (t *Table) aligned(escape func(string) string) [][]string {
	rows := t.escaped(escape)
	for c := range t.Header {
		width, fill := 0, runewidth.FillLeft
		if c < t.Labels {
			fill = runewidth.FillRight
		}
		for _, row := range rows {
			width = max(width, runewidth.StringWidth(row[c]))
		}
		for _, row := range rows {
			row[c] = fill(row[c], width)
		}
	}
	return rows
}
