package table

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	gap = 2 // between columns
	// A table that does not fit breaks a heading beyond this, and squeezes no column below half of it.
	narrowColumn = 18
)

// Within is [Table.Text] in lines of at most width. If it must, it breaks long cells, and puts
// further columns in blocks below, each with the first so many columns again. A column
// whose heading is among the asides stays in the block of the one before it.
func (t *Table) Within(width, repeated int, asides ...string) string {
	widths := t.widths()
	if span(widths) <= width {
		return t.Text()
	}
	var groups [][]int
	for c := repeated; c < len(widths); c++ {
		cells := 0
		for _, row := range t.Rows {
			cells = max(cells, runewidth.StringWidth(row[c]))
		}
		widths[c] = max(cells, min(widths[c], narrowColumn))
		if len(groups) == 0 || !slices.Contains(asides, t.Header[c]) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
	}
	var names []int
	for c := range repeated {
		names = append(names, c)
	}
	for _, group := range groups {
		squeeze(widths, slices.Concat(names, group), width)
	}
	var blocks []string
	block := names
	for _, group := range groups {
		if len(block) > repeated && span(pick(widths, slices.Concat(block, group))) > width {
			blocks, block = append(blocks, t.block(block, widths)), names
		}
		block = slices.Concat(block, group)
	}
	return strings.Join(append(blocks, t.block(block, widths)), "\n")
}

func (t *Table) widths() []int {
	widths := make([]int, len(t.Header))
	for _, row := range t.escaped(Printable) {
		for c, cell := range row {
			widths[c] = max(widths[c], runewidth.StringWidth(cell))
		}
	}
	return widths
}

// span is the width of columns side by side.
func span(widths []int) int {
	total := -gap
	for _, width := range widths {
		total += gap + width
	}
	return total
}

func pick[T any](all []T, places []int) (picked []T) {
	for _, i := range places {
		picked = append(picked, all[i])
	}
	return picked
}

// squeeze narrows the widest of some columns until they fit side by side.
func squeeze(widths, columns []int, width int) {
	for span(pick(widths, columns)) > width {
		widest := slices.MaxFunc(columns, func(a, b int) int { return widths[a] - widths[b] })
		if widths[widest] <= narrowColumn/2 {
			return
		}
		widths[widest]--
	}
}

// block writes some of the columns, with their cells broken to the widths.
func (t *Table) block(columns, widths []int) string {
	var lines [][]string
	for _, row := range t.escaped(Printable) {
		first := len(lines)
		for at, c := range columns {
			for i, part := range fold(row[c], widths[c]) {
				if first+i == len(lines) {
					lines = append(lines, make([]string, len(columns)))
				}
				lines[first+i][at] = part
			}
		}
	}
	labels := slices.IndexFunc(append(slices.Clone(columns), len(t.Header)), func(c int) bool { return c >= t.Labels })
	return (&Table{Header: lines[0], Rows: lines[1:], Labels: labels}).Text()
}

// Paragraph breaks a text into lines of at most width.
func Paragraph(text string, width int) string { return indented(text, "", width) }

// Wrap breaks a paragraph, such as a stage's description, into indented lines of a usual length.
func Wrap(text, indent string) string {
	const lineWidth = 100
	return indented(text, indent, lineWidth)
}

func indented(text, indent string, width int) string {
	var lines strings.Builder
	for _, line := range fold(Printable(strings.Join(strings.Fields(text), " ")), width-len(indent)) {
		if line != "" {
			lines.WriteString(indent + line + "\n")
		}
	}
	return lines.String()
}

// fold breaks a text at spaces, and a word that is itself too long wherever it must.
func fold(text string, width int) (lines []string) {
	for runewidth.StringWidth(text) > width {
		line := runewidth.Truncate(text, width, "")
		if space := strings.LastIndexByte(text[:len(line)+1], ' '); space > 0 {
			line = text[:space]
		}
		if line == "" {
			break
		}
		lines, text = append(lines, line), strings.TrimLeft(text[len(line):], " ")
	}
	return append(lines, text)
}
