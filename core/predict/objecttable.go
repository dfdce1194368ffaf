package predict

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/table"
)

// objectsFile lists the objects of every command that has asked for them. It may be long, and is never held whole.
const objectsFile = "objects.csv"

// A table of objects has the first columns, those of the others that its images need, and then one for each band.
var (
	firstObjectColumns = []string{"image", "class", "object", "pixels", "size", "unit"}
	objectColumns      = slices.Concat(firstObjectColumns, []string{
		"centre_x", "centre_y", "centre_z", "box_x", "box_y", "box_z", "box_width", "box_height", "box_depth",
		"confidence", "length", "length_unit", "map_x", "map_y", "intensity",
	})
)

const bandPrefix = "intensity_"

// columnRank is a column's place among all that there can be, or -1 for another.
func columnRank(column string) int {
	if band, err := strconv.Atoi(strings.TrimPrefix(column, bandPrefix)); err == nil && band > 0 && strings.HasPrefix(column, bandPrefix) {
		return len(objectColumns) + band
	}
	return slices.Index(objectColumns, column)
}

// An objectRow has its cells by column. Names are as the file spells them, which is [table.CSVCell].
type objectRow map[string]string

// fill has the row describe an object of an image.
func (r objectRow) fill(e *dataset.Example, o Object) {
	const digits = 7 // as many as a file's spacing or samples are known to
	fixed := func(value float64) string { return strconv.FormatFloat(value, 'f', 3, 64) }
	r["image"], r["class"], r["object"] = table.CSVCell(e.Name), table.CSVCell(o.Class), strconv.Itoa(o.Number)
	r["pixels"], r["size"], r["unit"] = strconv.FormatInt(o.Pixels, 10), round(o.Size, digits), table.CSVCell(o.Unit)
	if o.Size == float64(o.Pixels) {
		r["size"] = r["pixels"]
	}
	r["centre_x"], r["box_x"], r["box_width"] = fixed(o.X), strconv.Itoa(o.Box.Min.X), strconv.Itoa(o.Box.Width())
	r["centre_y"], r["box_y"], r["box_height"] = fixed(o.Y), strconv.Itoa(o.Box.Min.Y), strconv.Itoa(o.Box.Height())
	if e.Depth > 1 {
		r["centre_z"], r["box_z"], r["box_depth"] = fixed(o.Z), strconv.Itoa(o.Box.Min.Z), strconv.Itoa(o.Box.Depth())
	}
	r["confidence"], r["length"], r["length_unit"] = fixed(o.Confidence), round(o.Length, digits), table.CSVCell(o.LengthUnit)
	if isMap(e) {
		const mapDigits = 10 // a centimetre, in metres or in degrees
		r["map_x"], r["map_y"] = round(o.MapX, mapDigits), round(o.MapY, mapDigits)
	}
	for band, mean := range o.Intensity {
		if len(o.Intensity) == 1 {
			r["intensity"] = round(mean, digits)
		} else {
			r[bandPrefix+strconv.Itoa(band+1)] = round(mean, digits)
		}
	}
}

// round writes a number to so many significant digits, without an exponent.
func round(value float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// An objectWriter writes the rows of a table. Its errors wait for finish.
type objectWriter struct {
	file           *csv.Writer
	columns, cells []string
}

func newObjectWriter(file io.Writer, columns []string) objectWriter {
	columns = slices.Compact(slices.SortedFunc(slices.Values(columns), func(a, b string) int { return columnRank(a) - columnRank(b) }))
	w := objectWriter{csv.NewWriter(file), columns, make([]string, len(columns))}
	_ = w.file.Write(columns)
	return w
}

func (w objectWriter) write(row objectRow) {
	for i, column := range w.columns {
		w.cells[i] = row[column]
	}
	_ = w.file.Write(w.cells)
}

func (w objectWriter) finish() error {
	w.file.Flush()
	return w.file.Error()
}

// writeObjects writes the table of one image.
func writeObjects(file io.Writer, e *dataset.Example, found []Object) error {
	row := objectRow{}
	row.fill(e, Object{Intensity: make([]float64, e.Bands)})
	w := newObjectWriter(file, slices.Collect(maps.Keys(row)))
	for _, o := range found {
		row.fill(e, o)
		w.write(row)
	}
	return w.finish()
}

// readObjects visits the rows of a table, which it reuses, and returns its columns. A missing file has
// none. One that potts did not write, or that a user has added to, is an error.
func readObjects(path string, visit func(objectRow)) (columns []string, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	lines, row := csv.NewReader(file), objectRow{}
	for {
		cells, err := lines.Read()
		switch {
		case errors.Is(err, io.EOF):
			return columns, nil
		case err != nil:
			return nil, errForeign(path)
		case columns == nil:
			columns, cells[0] = cells, strings.TrimPrefix(cells[0], "\uFEFF")
			unknown := func(column string) bool { return columnRank(column) < 0 }
			if len(columns) <= len(firstObjectColumns) || !slices.Equal(columns[:len(firstObjectColumns)], firstObjectColumns) || slices.ContainsFunc(columns, unknown) {
				return nil, errForeign(path)
			}
			continue
		}
		for i, column := range columns {
			row[column] = cells[i]
		}
		if _, err := strconv.Atoi(row["object"]); err != nil || row["unit"] == "" {
			return nil, errForeign(path)
		}
		visit(row)
	}
}

func ignoreRow(objectRow) {}

// addObjects puts into objects.csv the objects of those inputs that have areas, and so are done.
func (o Options) addObjects(areas []Area, inputs []*dataset.Example) (ObjectSummary, error) {
	done := map[string]bool{}
	for _, area := range areas {
		done[area.Image] = true
	}
	var columns []string
	tables := map[string]string{} // by image
	summary := ObjectSummary{Counts: map[string]int{}, LeftOut: o.leftOut()}
	for _, e := range inputs {
		if !done[e.Name] {
			continue
		}
		path := o.path(e, objectTableSuffix)
		summary.Counts[e.Name] = 0
		own, err := readObjects(path, func(objectRow) { summary.Counts[e.Name]++ })
		if err != nil {
			return summary, err
		}
		tables[table.CSVCell(e.Name)] = path
		columns = append(columns, slices.DeleteFunc(own, func(column string) bool { return slices.Contains(columns, column) })...)
	}
	if len(tables) == 0 {
		return summary, nil
	}
	return summary, o.withAreasLocked(func() error { return o.mergeObjects(tables, columns) })
}

// mergeObjects replaces some images' rows by those of their own tables, which have some columns. An image
// without a table is dropped. Images stay in the order of their names, whichever command or shard came first.
func (o Options) mergeObjects(tables map[string]string, columns []string) error {
	path := filepath.Join(o.Out, objectsFile)
	earlier, err := readObjects(path, ignoreRow)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(file io.Writer) (failure error) {
		w, waiting := newObjectWriter(file, slices.Concat(earlier, columns)), slices.Sorted(maps.Keys(tables))
		addNext := func() {
			if own := tables[waiting[0]]; own != "" {
				_, err := readObjects(own, w.write)
				failure = cmp.Or(failure, err)
			}
			waiting = waiting[1:]
		}
		_, err := readObjects(path, func(row objectRow) {
			for len(waiting) > 0 && waiting[0] < row["image"] {
				addNext()
			}
			if _, replaced := tables[row["image"]]; !replaced {
				w.write(row)
			}
		})
		for len(waiting) > 0 {
			addNext()
		}
		return cmp.Or(err, failure, w.finish())
	})
}

// dropObjects takes images whose objects are about to change out of objects.csv, unless that is a user's own file.
func (o Options) dropObjects(images []string) error {
	path, dropped := filepath.Join(o.Out, objectsFile), map[string]string{}
	for _, image := range images {
		dropped[table.CSVCell(image)] = ""
	}
	if len(images) == 0 || !hasContent(path) {
		return nil
	}
	return o.withAreasLocked(func() error {
		rows, left := 0, 0
		_, foreign := readObjects(path, func(row objectRow) {
			rows++
			if _, gone := dropped[row["image"]]; !gone {
				left++
			}
		})
		switch {
		case foreign != nil || left == rows:
			return nil
		case left == 0:
			return remove(path)
		}
		return o.mergeObjects(dropped, nil)
	})
}
