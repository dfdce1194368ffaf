package plan

import (
	"cmp"
	"image"
	"maps"
	"slices"

	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/sdk/raster"
)

// Polygons are held out where labels were drawn on a map.
const Polygons Unit = "polygons"

// A polygonMap has the fold of each pixel of a polygon, and for other pixels that of a polygon nearby.
type polygonMap struct {
	inside  outline.Rows // whose IDs are folds
	outside *foldMap
}

func (m polygonMap) drawRow(row []uint8, left, y int) {
	m.outside.drawRow(row, left, y)
	if y >= len(m.inside) { // the image has no polygons
		return
	}
	for _, run := range m.inside[y] {
		for x := max(int(run.Left)-left, 0); x < min(int(run.Right)-left, len(row)); x++ {
			row[x] = uint8(run.ID)
		}
	}
}

// DealPolygons makes folds of the polygons that lie on the images with these masks. A polygon is in one
// fold on every image, so that no other date of the same ground gives its labels away. Only a class's sole
// polygon is cut up, so that no fold holds all of a class.
func DealPolygons(masks []raster.Mask, polygons []outline.Rows, count int) Folds {
	foldOf := balancePolygons(masks, polygons, count)
	folds := Folds{Count: count, Unit: Polygons}
	for i, rows := range polygons {
		m := polygonMap{make(outline.Rows, len(rows)), newFoldMap(masks[i])}
		pixels, passed := map[int32]int{}, map[int32]int{}
		for _, run := range slices.Concat(rows...) {
			pixels[run.ID] += int(run.Right - run.Left)
		}
		for y, row := range rows {
			for _, run := range row {
				fold, isWhole := foldOf[run.ID]
				if !isWhole {
					fold = passed[run.ID] * count / pixels[run.ID]
				}
				passed[run.ID] += int(run.Right - run.Left)
				m.inside[y] = append(m.inside[y], outline.Run{Left: run.Left, Right: run.Right, ID: int32(fold)})
				for x := int(run.Left); x < int(run.Right); x += m.outside.Cell {
					m.outside.folds[m.outside.cellOf(image.Pt(x, y))] = fold
				}
			}
		}
		if len(pixels) == 0 {
			m.outside.folds[0] = i % count
		}
		m.outside.fill()
		folds.polygons = append(folds.polygons, m)
	}
	folds.findStranded(masks)
	return folds
}

// balancePolygons gives each class's polygons, the largest first, to the fold that has least of the class.
// It leaves out those that have no labelled pixel, and a class's sole one.
func balancePolygons(masks []raster.Mask, polygons []outline.Rows, count int) map[int32]int {
	var byClass [raster.Ignored + 1]map[int32]int // the labelled pixels of each polygon
	for i, rows := range polygons {
		for y, row := range rows {
			for _, run := range row {
				for _, label := range masks[i].Labels[y*masks[i].Width:][run.Left:run.Right] {
					if byClass[label] == nil {
						byClass[label] = map[int32]int{}
					}
					byClass[label][run.ID]++
				}
			}
		}
	}
	foldOf := map[int32]int{}
	for class, pixels := range byClass[:raster.Ignored] {
		if len(pixels) < 2 {
			continue
		}
		loads := make([]int, count)
		for _, id := range slices.SortedFunc(maps.Keys(pixels), func(a, b int32) int { return cmp.Or(pixels[b]-pixels[a], int(a-b)) }) {
			lightest := slices.Index(loads, slices.Min(loads))
			loads[lightest] += pixels[id]
			foldOf[id] = (lightest + class) % count // so that not every class's largest is in the first fold
		}
	}
	return foldOf
}
