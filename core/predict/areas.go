package predict

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/flow"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/table"
)

// areaColumns come before one column for each class.
var areaColumns = []string{"image", "width", "height"}

func (b *batch) count(e *dataset.Example, labels []uint8) {
	var pixels [256]int64
	for _, label := range labels {
		pixels[label]++
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.areas[e] = slices.Clone(pixels[:len(b.Model.Classes)])
}

// recount takes the areas of an image that an earlier batch labelled.
func (b *batch) recount(e *dataset.Example) error {
	file, err := imageio.Open(b.path(e, labelSuffix))
	if err != nil {
		return err
	}
	stored, err := file.Stored(0)
	if err == nil {
		b.count(e, stored.Uint8)
	}
	return err
}

// WriteAreas writes the areas of the examples that others have labelled.
func (j Job) WriteAreas(ctx context.Context, config flow.Config, examples []*dataset.Example) (err error) {
	b := j.newBatch()
	if b.predictor, err = flow.NewPredictor(ctx, config, j.Model); err != nil {
		return err
	}
	defer b.predictor.Close()
	b.pending(examples)
	return b.writeAreas(examples)
}

// areasPath gives each shard a file of its own.
func (j Job) areasPath() string {
	if j.Shard.Count > 0 {
		return filepath.Join(j.Out, fmt.Sprintf("areas-%d-of-%d.csv", j.Shard.Index, j.Shard.Count))
	}
	return filepath.Join(j.Out, "areas.csv")
}

// isAreasFile knows one by its header, and by its rows' adding up, which they do not once a user has added to them.
func isAreasFile(path string) bool {
	text, err := os.ReadFile(path)
	rows, damaged := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))).ReadAll()
	if err != nil || damaged != nil || len(rows) == 0 || len(rows[0]) <= len(areaColumns) || !slices.Equal(rows[0][:len(areaColumns)], areaColumns) {
		return false
	}
	for _, row := range rows[1:] {
		numbers := make([]int, len(row)-1)
		for i, cell := range row[1:] {
			if numbers[i], err = strconv.Atoi(cell); err != nil {
				return false
			}
		}
		uncounted := numbers[0] * numbers[1]
		for _, pixels := range numbers[2:] {
			uncounted -= pixels
		}
		if uncounted != 0 {
			return false
		}
	}
	return true
}

// removeAreas removes the lists that count labels which the job replaces. It leaves
// those of its fellow shards, which may be new.
func (j Job) removeAreas() error {
	names, err := fs.Glob(os.DirFS(j.Out), "areas-*-of-*.csv")
	for _, name := range append(names, "areas.csv") {
		path := filepath.Join(j.Out, name)
		fellow := strings.HasSuffix(name, fmt.Sprintf("-of-%d.csv", j.Shard.Count)) && path != j.areasPath()
		if !fellow && isAreasFile(path) {
			err = errors.Join(err, remove(path))
		}
	}
	return err
}

// writeAreas lists each labelled image's pixels by class.
func (b *batch) writeAreas(examples []*dataset.Example) error {
	path := b.areasPath()
	if hasContent(path) && !isAreasFile(path) {
		return errForeign(path)
	}
	areas := table.Table{Header: slices.Concat(areaColumns, dataset.ClassNames(b.Model.Classes)), Labels: 1}
	for _, e := range examples {
		if b.areas[e] == nil {
			continue
		}
		row := []string{e.Name, strconv.Itoa(e.Width), strconv.Itoa(e.Height)}
		for _, pixels := range b.areas[e] {
			row = append(row, strconv.FormatInt(pixels, 10))
		}
		areas.Add(row...)
	}
	return atomicfile.WriteBytes(path, []byte(areas.CSV()))
}
