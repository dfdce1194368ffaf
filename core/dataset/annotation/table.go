package annotation

import (
	"encoding/csv"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset/internal/maskvalue"
)

// The headers of the columns in a table of classes.
var (
	nameHeader   = regexp.MustCompile(`(?i)^((class|label|category)[ _]?)?(name|title)s?$|^(class|label|category)$`)
	numberHeader = regexp.MustCompile(`(?i)^((class|label|category|pixel|mask)[ _]?)?(id|index|idx|value|number|code)$`)
	colourHeader = regexp.MustCompile(`(?i)^(colou?r|hex|rgb)$`)
	redHeader    = regexp.MustCompile(`(?i)^(r|red)$`)
)

// namesInTable reads a table whose header says which columns have the names and their values. Rows above it, and other columns, are passed over.
func namesInTable(text string) (names []Name, isTable bool) {
	for _, comma := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = comma, -1, true, comma != '\t'
		rows, _ := reader.ReadAll() // it may be a table with another separator
		for i, header := range rows {
			column := func(title *regexp.Regexp) int {
				return slices.IndexFunc(header, func(cell string) bool { return title.MatchString(strings.TrimSpace(cell)) })
			}
			c := columns{column(nameHeader), column(numberHeader), column(colourHeader), column(redHeader)}
			if c.name < 0 || max(c.number, c.colour, c.red) < 0 {
				continue
			}
			for _, row := range rows[i+1:] {
				if name := c.read(row); name.Text != "" && name.Values != nil {
					names = append(names, name)
				}
			}
			return names, true
		}
	}
	return nil, false
}

// columns are places in a row, or -1. Green and blue follow red.
type columns struct{ name, number, colour, red int }

func (c columns) read(row []string) Name {
	cell := func(column int) string {
		if column < 0 || column >= len(row) {
			return ""
		}
		text := strings.TrimSpace(row[column])
		if v, err := strconv.ParseFloat(text, 64); err == nil && v == math.Trunc(v) { // a spreadsheet may write 1.0
			return strconv.FormatFloat(v, 'f', 0, 64)
		}
		return text
	}
	name, colour := Name{Text: cell(c.name)}, cell(c.colour)
	if v, ok := maskvalue.Parse(cell(c.number)); ok {
		name.Values = append(name.Values, v)
	}
	if c.red >= 0 {
		colour = cell(c.red) + " " + cell(c.red+1) + " " + cell(c.red+2)
	}
	if values := valuesOf(numbers.FindAllString(colour, -1)); len(values) == 1 && values[0].IsColour() {
		name.Values = append(name.Values, values[0])
	}
	return name
}
