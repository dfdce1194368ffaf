package predict

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/flow"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/picture"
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
	b.areas[e] = append([]int64{}, pixels[:len(b.Model.Classes)]...)
}

// recount takes the areas of an image that an earlier batch labelled.
func (b *batch) recount(e *dataset.Example) error {
	file, err := picture.Open(b.path(e, labelSuffix))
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

// writeAreas lists each labelled image's pixels by class. Each shard has a file of its own.
func (b *batch) writeAreas(examples []*dataset.Example) error {
	path := filepath.Join(b.Out, "areas.csv")
	if b.Shard.Count > 0 {
		path = filepath.Join(b.Out, fmt.Sprintf("areas-%d-of-%d.csv", b.Shard.Index, b.Shard.Count))
	}
	if earlier, err := os.ReadFile(path); err == nil && !strings.HasPrefix(strings.TrimPrefix(string(earlier), "\uFEFF"), strings.Join(areaColumns, ",")) {
		return fmt.Errorf("%s exists, and potts did not write it; remove it, or choose another --out", path)
	}
	areas := table.Table{Header: append(areaColumns[:len(areaColumns):len(areaColumns)], model.ClassNames(b.Model.Classes)...), Labels: 1}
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
