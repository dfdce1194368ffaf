package predict

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/table"
)

// The columns of an areaTable are these, depthColumn if some image is a volume, one for each class,
// another for each class if some image is a map, and unlikeColumn if some row needs it.
var imageColumns = []string{"image", "width", "height"}

const (
	depthColumn  = "depth (slices)"
	unlikeColumn = "unlike the training images"
	inHectares   = " (ha)" // follows a class's name
)

// hectaresText has all the digits of a number of square centimetres, and no more.
func hectaresText(ground int64) string {
	return strconv.FormatFloat(float64(ground)/squareCentimetresPerHectare, 'f', -1, 64)
}

func hectareColumns(classes []string) (columns []string) {
	for _, class := range classes {
		columns = append(columns, class+inHectares)
	}
	return columns
}

// An areaTable is the content of areas.csv. Its rows may come from models with
// different classes. Names are kept as the file spells them, which is [table.CSVCell].
type areaTable struct {
	classes []string
	rows    map[string]areaRow // by the image's name
}

type areaRow struct {
	width, height int
	depth         int              // at most 1 for a flat image
	pixels        map[string]int64 // by class
	unlike        string
	hectares      map[string]string // by class
}

func newAreaTable() *areaTable { return &areaTable{rows: map[string]areaRow{}} }

// readAreaTable returns an empty table for a missing file, and an error for one that potts did not
// write or that a user has added to.
func readAreaTable(path string) (*areaTable, error) {
	t := newAreaTable()
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return t, nil
	} else if err != nil {
		return nil, err
	}
	lines, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))).ReadAll()
	if err != nil || len(lines) == 0 || len(lines[0]) <= len(imageColumns) || !slices.Equal(lines[0][:len(imageColumns)], imageColumns) {
		return nil, errForeign(path)
	}
	t.classes = lines[0][len(imageColumns):]
	hasDepth := len(t.classes) > 1 && t.classes[0] == depthColumn
	if hasDepth {
		t.classes = t.classes[1:]
	}
	if last := len(t.classes) - 1; t.classes[last] == unlikeColumn {
		t.classes = t.classes[:last]
	}
	half := len(t.classes) / 2
	hasHectares := half > 0 && slices.Equal(t.classes[half:], hectareColumns(t.classes[:half]))
	if hasHectares {
		t.classes = t.classes[:half]
	}
	for _, cells := range lines[1:] {
		row, ok := t.parseRow(cells, hasDepth, hasHectares)
		if !ok {
			return nil, errForeign(path)
		}
		t.rows[cells[0]] = row
	}
	return t, nil
}

// parseRow accepts only counts that fit in their image, which a user's further columns and totals do not.
func (t *areaTable) parseRow(cells []string, hasDepth, hasHectares bool) (row areaRow, ok bool) {
	width, badWidth := strconv.Atoi(cells[1])
	height, badHeight := strconv.Atoi(cells[2])
	row = areaRow{width: width, height: height, pixels: map[string]int64{}, hectares: map[string]string{}}
	counts := cells[len(imageColumns):]
	if hasDepth {
		row.depth, _ = strconv.Atoi(counts[0]) // a wrong one leaves no room for the counts
		counts = counts[1:]
	}
	uncounted := int64(width) * int64(height) * int64(max(row.depth, 1))
	for i, class := range t.classes {
		if counts[i] == "" {
			continue
		}
		pixels, err := strconv.ParseInt(counts[i], 10, 64)
		if err != nil || pixels < 0 || pixels > uncounted {
			return row, false
		}
		row.pixels[class], uncounted = pixels, uncounted-pixels
	}
	rest := counts[len(t.classes):]
	for i := 0; hasHectares && i < len(t.classes); i++ {
		row.hectares[t.classes[i]], rest = rest[0], rest[1:]
	}
	if len(rest) > 0 {
		row.unlike = rest[0]
	}
	return row, badWidth == nil && badHeight == nil
}

// add takes the areas that a model with some classes gave. Those classes' columns come first.
func (t *areaTable) add(classNames []string, areas []Area) {
	classes := make([]string, len(classNames))
	for label, name := range classNames {
		classes[label] = table.CSVCell(name)
	}
	for _, area := range areas {
		row := areaRow{area.Width, area.Height, area.Depth, map[string]int64{}, area.Unlike, map[string]string{}}
		for label, class := range classes {
			row.pixels[class] = area.Pixels[label]
			if area.Ground != nil {
				row.hectares[class] = hectaresText(area.Ground[label])
			}
		}
		t.rows[table.CSVCell(area.Image)] = row
	}
	for _, class := range t.classes {
		if !slices.Contains(classes, class) && t.counts(class) {
			classes = append(classes, class)
		}
	}
	t.classes = classes
}

func (t *areaTable) counts(class string) bool {
	for _, row := range t.rows {
		if _, counted := row.pixels[class]; counted {
			return true
		}
	}
	return false
}

// drop removes some images' rows, and reports whether there were any.
func (t *areaTable) drop(images []string) bool {
	before := len(t.rows)
	for _, image := range images {
		delete(t.rows, table.CSVCell(image))
	}
	return len(t.rows) < before
}

// write sorts the rows by name, so that the file does not depend on which command or shard came first.
func (t *areaTable) write(path string) error {
	rows := slices.Collect(maps.Values(t.rows))
	out := table.Table{Header: slices.Concat(imageColumns, t.classes), Labels: 1}
	anyVolume := slices.ContainsFunc(rows, func(row areaRow) bool { return row.depth > 1 })
	if anyVolume {
		out.Header = slices.Insert(out.Header, len(imageColumns), depthColumn)
	}
	anyUnlike := slices.ContainsFunc(rows, func(row areaRow) bool { return row.unlike != "" })
	anyMap := slices.ContainsFunc(rows, func(row areaRow) bool {
		return slices.ContainsFunc(t.classes, func(class string) bool { return row.hectares[class] != "" })
	})
	if anyMap {
		out.Header = append(out.Header, hectareColumns(t.classes)...)
	}
	if anyUnlike {
		out.Header = append(out.Header, unlikeColumn)
	}
	for _, image := range slices.Sorted(maps.Keys(t.rows)) {
		row := t.rows[image]
		cells := []string{image, strconv.Itoa(row.width), strconv.Itoa(row.height)}
		if anyVolume {
			cells = append(cells, strconv.Itoa(max(row.depth, 1)))
		}
		for _, class := range t.classes {
			cell := ""
			if pixels, counted := row.pixels[class]; counted {
				cell = strconv.FormatInt(pixels, 10)
			}
			cells = append(cells, cell)
		}
		for i := 0; anyMap && i < len(t.classes); i++ {
			cells = append(cells, row.hectares[t.classes[i]])
		}
		if anyUnlike {
			cells = append(cells, row.unlike)
		}
		out.Add(cells...)
	}
	return atomicfile.WriteBytes(path, []byte(out.CSV()))
}
