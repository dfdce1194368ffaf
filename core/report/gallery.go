package report

import (
	"cmp"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/overlay"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// The gallery has the worst images, and then a few that lead evenly to the best.
const worstShown, othersShown = 20, 10

// A mistake is the pixels of an image that one class lost to another.
type mistake struct {
	Truth, Predicted swatch
	Pixels           int64
}

// mistakes returns the largest few in which an image's worst class has a part.
func (r Run) mistakes(rank ranked, legend []swatch) []mistake {
	const most = 3
	var found []mistake
	for _, e := range r.Result.Images[rank.image].Pixels {
		if (e.Truth == rank.class) != (e.Predicted == rank.class) {
			found = append(found, mistake{legend[e.Truth], legend[e.Predicted], e.Count})
		}
	}
	slices.SortStableFunc(found, func(a, b mistake) int { return cmp.Compare(b.Pixels, a.Pixels) })
	return found[:min(len(found), most)]
}

// listed is a line of the list of all images, which images.js shows a page at a time.
type listed struct {
	Name    string  `json:"name"`
	Output  string  `json:"output"`
	Class   string  `json:"class"` // the worst
	IoU     float64 `json:"iou"`
	Mistake string  `json:"mistake"`
}

func (r Run) list(order []ranked, legend []swatch) []listed {
	lines := []listed{}
	for _, rank := range order {
		line := listed{
			Name: r.Result.Images[rank.image].Name, Output: predict.LabelName(r.Examples[rank.image]),
			Class: legend[rank.class].Name, IoU: math.Round(10*rank.iou) / 10,
		}
		if worst := r.mistakes(rank, legend); len(worst) > 0 {
			line.Mistake = fmt.Sprintf("%s as %s", worst[0].Truth.Name, worst[0].Predicted.Name)
		}
		lines = append(lines, line)
	}
	return lines
}

// An exhibit is one image of the gallery.
type exhibit struct {
	Name     string
	Rank     int
	Worst    swatch
	IoU      float64 // of the worst class
	Mistakes []mistake
	Rows     []panels // one for each slice that is shown
}

// panels are a photo and the pictures that are laid over it.
type panels struct {
	Slice                    string // which it is, of a volume
	Width, Height            int
	Photo                    template.CSS
	Truth, Predicted, Errors template.URL
}

func (r Run) gallery(order []ranked, legend []swatch) ([]exhibit, error) {
	cut := min(worstShown, len(order))
	shown := slices.Concat(order[:cut], evenly(order[cut:], othersShown))

	// An image may be decoded whole, so large ones go one at a time.
	const largePixels = 16 << 20
	threads := r.Threads
	if slices.ContainsFunc(r.Examples, func(e *dataset.Example) bool { return e.Width*e.Height*max(threads/2, 1) > largePixels }) {
		threads = 1
	}
	tints := overlay.Tints(r.Result.Classes)
	exhibits, failures := make([]exhibit, len(shown)), make([]error, len(shown))
	parallel.For(threads, len(shown), func(_, i int) {
		rank := shown[i]
		exhibits[i] = exhibit{
			Name: r.Result.Images[rank.image].Name, Rank: 1 + slices.Index(order, rank),
			Worst: legend[rank.class], IoU: rank.iou, Mistakes: r.mistakes(rank, legend),
		}
		failures[i] = r.draw(&exhibits[i], r.Examples[rank.image], tints)
	})
	return exhibits, cmp.Or(failures...)
}

func (r Run) draw(x *exhibit, e *dataset.Example, tints []color.RGBA) error {
	predictions, err := r.predictionsOf(e, tints)
	if err != nil {
		return err
	}
	for _, predicted := range predictions {
		photo, bounds, err := photoOf(e, predicted.Slice)
		if err != nil {
			return err
		}
		truth, err := truthOf(e, predicted.Slice, tints)
		if err != nil {
			return err
		}
		truth.Palette[raster.Ignored] = unscoredShade
		row := panels{
			Width: bounds.Dx(), Height: bounds.Dy(), Photo: photo,
			Truth: pngURL(truth.Paletted), Predicted: pngURL(predicted.Paletted), Errors: pngURL(errorsOf(truth, predicted)),
		}
		if e.Depth > 1 {
			row.Slice = fmt.Sprintf("slice %d of %d", predicted.Slice+1, e.Depth)
		}
		x.Rows = append(x.Rows, row)
	}
	return nil
}

var (
	unscoredShade = color.NRGBA{0, 0, 0, 150}
	errorTint     = color.NRGBA{255, 20, 90, 220}
)

// errorsOf marks where two miniatures differ.
func errorsOf(truth, predicted overlay.Miniature) *image.Paletted {
	const right, wrong, unscored = 0, 1, 2
	errors := image.NewPaletted(truth.Rect, color.Palette{right: color.Transparent, wrong: errorTint, unscored: unscoredShade})
	for i, label := range truth.Pix {
		switch given := predicted.Pix[i]; {
		case label == raster.Ignored || given == raster.Ignored:
			errors.Pix[i] = unscored
		case label != given:
			errors.Pix[i] = wrong
		}
	}
	return errors
}
