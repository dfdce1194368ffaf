package train

import (
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/sdk/raster"
)

func matchObjects(tile infer.Tile, truth raster.Mask) objects.Match {
	truth = tile.CoreOf(truth)
	return objects.Compare(objects.Find(truth, objects.Rule{}), objects.Find(objects.WhereLabelled(tile.Labels(), truth), objects.Rule{}))
}

// objectRule finds the background, and each other class's least size, from the objects of held-out tiles, if there are any.
func objectRule(tiles []objects.Match, classes []dataset.Class) objects.Rule {
	rule := objects.Rule{Background: background(tiles, classes)}
	var all objects.Match
	for _, tile := range tiles {
		all.Truth, all.Predicted = append(all.Truth, tile.Truth...), append(all.Predicted, tile.Predicted...)
	}
	for label := 0; len(tiles) > 0 && label < len(classes); label++ {
		least := int64(1)
		if !rule.IsBackground(uint8(label)) {
			least = all.BestMinPixels(uint8(label))
		}
		rule.MinPixels = append(rule.MinPixels, least)
	}
	return rule
}

// background is the class of that name, or else one that covers most of the tiles in one piece each. Cells that fill an image are many pieces.
func background(tiles []objects.Match, classes []dataset.Class) *uint8 {
	if named := slices.IndexFunc(classes, func(c dataset.Class) bool { return strings.EqualFold(c.Name, "background") }); named >= 0 {
		return new(uint8(named))
	}
	inOnePiece, labelled := make([]int64, len(classes)), int64(0)
	for _, tile := range tiles {
		largest := make([]int64, len(classes))
		for _, o := range tile.Truth {
			largest[o.Label], labelled = max(largest[o.Label], o.Pixels), labelled+o.Pixels
		}
		for label, pixels := range largest {
			inOnePiece[label] += pixels
		}
	}
	if label := slices.IndexFunc(inOnePiece, func(pixels int64) bool { return 2*pixels > labelled }); label >= 0 {
		return new(uint8(label))
	}
	return nil
}
