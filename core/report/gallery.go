package report

import (
	"cmp"
	"fmt"
	"html/template"
	"image/color"
	"math"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// The gallery has the worst images, and then a few that lead evenly to the best.
const worstShown, othersShown = 20, 10

// ranking returns the indices of the images that have labels, the worst first.
func ranking(images []score.Image) []int {
	var order []int
	for i, m := range images {
		if len(m.Pixels) > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(accuracy(images[a]), accuracy(images[b])) })
	return order
}

func accuracy(m score.Image) float64 {
	wrong, labelled := m.Errors()
	return 100 * float64(labelled-wrong) / float64(max(labelled, 1))
}

// A mistake is the share of an image's labelled pixels that one class lost to another.
type mistake struct {
	Truth, Predicted dataset.Class
	Percent          float64
}

// mistakes returns an image's largest few.
func (r Run) mistakes(m score.Image) []mistake {
	const most, leastPercent = 3, 0.5
	_, labelled := m.Errors()
	var found []mistake
	for _, e := range m.Pixels {
		if percent := 100 * float64(e.Count) / float64(labelled); e.Truth != e.Predicted && percent >= leastPercent {
			found = append(found, mistake{r.Result.Classes[e.Truth], r.Result.Classes[e.Predicted], percent})
		}
	}
	slices.SortStableFunc(found, func(a, b mistake) int { return cmp.Compare(b.Percent, a.Percent) })
	return found[:min(len(found), most)]
}

// listed is a line of the list of all images, which images.js shows a page at a time.
type listed struct {
	Name     string  `json:"name"`
	Output   string  `json:"output"`
	Accuracy float64 `json:"accuracy"`
	Mistake  string  `json:"mistake"`
}

func (r Run) list() []listed {
	lines := []listed{}
	for _, i := range ranking(r.Result.Images) {
		m := r.Result.Images[i]
		line := listed{Name: m.Name, Output: r.Examples[i].Output(), Accuracy: math.Round(10*accuracy(m)) / 10}
		if worst := r.mistakes(m); len(worst) > 0 {
			line.Mistake = fmt.Sprintf("%s as %s", worst[0].Truth.Name, worst[0].Predicted.Name)
		}
		lines = append(lines, line)
	}
	return lines
}

// An exhibit is one image of the gallery. Its other pictures are laid over the photo.
type exhibit struct {
	Name     string
	Rank     int
	Accuracy float64
	Mistakes []mistake

	Width, Height            int
	Photo                    template.CSS
	Truth, Predicted, Errors template.URL
}

func (r Run) gallery() ([]exhibit, error) {
	order := ranking(r.Result.Images)
	cut := min(worstShown, len(order))
	shown := slices.Concat(order[:cut], spread(order[cut:], othersShown))

	// Each image is decoded whole, so large ones go one at a time.
	const largePixels = 16 << 20
	threads := r.Threads
	if slices.ContainsFunc(r.Examples, func(e *dataset.Example) bool { return e.Width*e.Height*max(threads/2, 1) > largePixels }) {
		threads = 1
	}
	exhibits, failures := make([]exhibit, len(shown)), make([]error, len(shown))
	parallel.For(threads, len(shown), func(_, i int) {
		m := r.Result.Images[shown[i]]
		exhibits[i] = exhibit{Name: m.Name, Rank: 1 + slices.Index(order, shown[i]), Accuracy: accuracy(m), Mistakes: r.mistakes(m)}
		failures[i] = r.draw(&exhibits[i], r.Examples[shown[i]])
	})
	return exhibits, cmp.Or(failures...)
}

func (r Run) draw(x *exhibit, e *dataset.Example) error {
	photo, bounds, err := photoOf(e)
	if err != nil {
		return err
	}
	mask, err := e.Mask()
	if err != nil {
		return err
	}
	file, err := imageio.Open(filepath.Join(r.Result.Folder, result.Predictions, filepath.FromSlash(e.Output())))
	if err != nil {
		return err
	}
	stored, err := file.Stored(0)
	if err != nil {
		return err
	}
	palette := paletteOf(dataset.Colours(r.Result.Classes))
	truth, predicted := thumbnail(mask, bounds, palette), thumbnail(raster.Mask{Frame: mask.Frame, Labels: stored.Uint8}, bounds, palette)

	const right, wrong, unlabelled = 0, 1, 2
	errors := thumbnail(mask, bounds, color.Palette{color.Transparent, color.NRGBA{255, 20, 90, 220}, color.NRGBA{0, 0, 0, 150}})
	for i, label := range truth.Pix {
		switch label {
		case raster.Ignored:
			errors.Pix[i] = unlabelled
		case predicted.Pix[i]:
			errors.Pix[i] = right
		default:
			errors.Pix[i] = wrong
		}
	}
	x.Width, x.Height, x.Photo = bounds.Dx(), bounds.Dy(), photo
	x.Truth, x.Predicted, x.Errors = pngURL(truth), pngURL(predicted), pngURL(errors)
	return nil
}
