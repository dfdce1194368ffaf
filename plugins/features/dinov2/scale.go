package dinov2

import (
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
)

const (
	// fineCell enlarges an image nearly twice. Finer cells cost more than they gain.
	fineCell = 8
	// plainCell shows an image at about its own size. Saving work is no reason to go beyond it.
	plainCell = 16
	// leastCells along the shorter side give the network as much to see as its smallest training images had.
	leastCells = 16
	// fidelity is the mean IoU that masks must keep when drawn in cells. It is low, since other stages place the edges.
	fidelity = 0.9
)

// patches is about how many the training images should make, for each effort.
var patches = map[sdk.Effort]float64{sdk.Quick: 50_000, sdk.Normal: 200_000, sdk.Thorough: 800_000}

// workingCell is the coarsest cell that the masks' detail and the images' size allow, or a coarser one if there is much to read.
func workingCell(data *sdk.Data) (int, error) {
	limit := max(min(data.Train.Width, data.Train.Height)/leastCells, 1)
	detailed, err := survey.Coarsest(data.Train, min(fineCell, limit), limit, fidelity)
	affordable := min(math.Sqrt(float64(data.Train.Pixels)/patches[data.Effort]), plainCell)
	return tidy(max(float64(detailed), affordable)), err
}

// tidy rounds up to a power of two, or one and a half times one. Tiles can then start where all stages' cells do.
func tidy(cell float64) int {
	power := math.Exp2(math.Ceil(math.Log2(cell)))
	if less := math.Floor(0.75 * power); less >= cell {
		return int(less)
	}
	return int(power)
}
