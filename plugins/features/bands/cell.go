package bands

import (
	"github.com/potts/potts/plugins/features/internal/descriptor"
	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// workingCell is as coarse as costs nothing, for either of two reasons: the images
// are large and their masks have no fine detail, or the images themselves have none.
func workingCell(data *sdk.Data) (int, error) {
	const (
		largeSide, leastSide = 400, 100 // cells that the shorter side keeps, for each reason
		leastIoU             = 0.93     // of the masks, when they are drawn in cells
	)
	unit, side := data.Inputs[0].Cell, min(data.Train.Width, data.Train.Height)
	// It is the descriptors' lattice that must fit the masks.
	spacing, err := survey.Coarsest(data.Train, descriptor.Spacing*unit, descriptor.Spacing*side/largeSide, leastIoU)
	if err != nil {
		return 0, err
	}
	sharp, err := sharpCell(data.Train, unit, side/leastSide)
	if err != nil {
		return 0, err
	}
	sharp, err = survey.Coarsest(data.Train, unit, sharp, leastIoU)
	return max(spacing/descriptor.Spacing, sharp), err
}

// sharpCell doubles the cell, up to a limit, while the images are oversampled: enlarged, or taken
// through optics that blur more than a pixel. Halving such an image loses nothing, and makes it curve
// about six times as much from cell to cell. A sharp one curves at most two and a half times as much.
func sharpCell(train sdk.Split, cell, limit int) (int, error) {
	const images, oversampled = 4, 4
	var curvatures []float64
	for doubled := cell; doubled <= limit; doubled *= 2 {
		curvatures = append(curvatures, 0)
	}
	if len(curvatures) < 2 || survey.Scribbled(train) {
		return cell, nil
	}
	err := train.Examples(sdk.Pass{Images: images}, func(batch []sdk.Example) error {
		for _, example := range batch {
			image := example.Inputs[0]
			for octave := range curvatures {
				image = image.Resample(cell << octave)
				curvatures[octave] += curvature(image)
			}
		}
		return nil
	})
	for octave := 1; octave < len(curvatures) && curvatures[octave] > oversampled*curvatures[octave-1]; octave++ {
		cell *= 2
	}
	return cell, err
}

// curvature is the mean square of the second differences along some of the rows.
func curvature(f raster.Field) float64 {
	const rows = 64
	sum, count, step := 0.0, 0, f.Channels
	for y := 0; y < f.Rows(); y += max(1, f.Rows()/rows) {
		row := f.Row(y)
		for i := step; i+step < len(row); i++ {
			difference := float64(row[i-step] - 2*row[i] + row[i+step])
			sum, count = sum+difference*difference, count+1
		}
	}
	return sum / float64(max(count, 1))
}
