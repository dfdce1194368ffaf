package dataset

import (
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/maskvalue"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/dataset/internal/phrase"
)

// Fold makes names equal that some file system would not tell apart.
func Fold(name string) string { return paths.Fold(name) }

var (
	count       = phrase.Count
	some        = phrase.Some
	firstFew    = phrase.FirstFew
	each        = every.InParallel
	colourValue = maskvalue.Colour
)
