// Package dinov2 describes each place of an image with a pretrained vision transformer.
package dinov2

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/potts/potts/plugins/features/dinov2/internal/hub"
	"github.com/potts/potts/plugins/features/dinov2/internal/vit"
	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "dinov2".
var Stage = sdk.Features[dinov2]("dinov2").Doc(`The patch features of DINOv2, a vision transformer that was pretrained on photographs.
Training takes the weights from a folder, or downloads them once from Hugging Face's hub, and the model then carries them.
Each cell is enlarged or reduced to one of the network's patches. A large image is read in overlapping windows, which are
blended. Grey is read as colour, and any other number of bands as their first three principal components.`)

type dinov2 struct {
	Model     string     `default:"facebook/dinov2-small" doc:"the network's name on the hub, such as facebook/dinov2-base"`
	Revision  string     `default:"main" doc:"its branch, tag or commit; a run's pipeline.yaml has the commit"`
	Folder    sdk.Folder `doc:"a folder with config.json and model.safetensors, to use in place of the hub"`
	Cell      int        `default:"auto" min:"1" max:"1024" doc:"side of a cell, in pixels; halving it makes four times the work; auto follows the images' size and number, and the masks' detail"`
	Window    int        `default:"32" min:"2" max:"128" doc:"the most cells along a side that the network sees at once"`
	Layers    []int      `default:"auto" min:"1" doc:"the blocks whose outputs are given, counted from 1; early ones describe texture, and late ones objects; auto is the last of each quarter"`
	Precision string     `default:"fast" choices:"fast,float32" doc:"fast keeps the weights in 12 bits, and multiplies in 16 where the processor is quicker so"`

	Weights *vit.Weights   `state:""`
	Colours fit.Projection `state:""` // from the bands to the network's three

	network func(threads int) *vit.Network
}

func (d *dinov2) exact() bool { return d.Precision == "float32" }

// Prepare leaves laying out the weights to the first image, since a model may never ask for one.
func (d *dinov2) Prepare() error {
	var once sync.Once
	var network *vit.Network
	d.network = func(threads int) *vit.Network {
		once.Do(func() { network = vit.New(d.Weights, d.exact(), threads) })
		return network
	}
	if err := (hub.Model{Name: d.Model, Revision: d.Revision}).Check(); err != nil {
		return fmt.Errorf("%w; weights on this computer are given with the option folder", err)
	}
	return nil
}

func (d *dinov2) Traits(sdk.Setup) sdk.Traits {
	traits := sdk.Traits{MaxInputs: 1, Reach: (d.Window + resizeReach) * d.Cell}
	if d.Weights == nil {
		traits.Files = d.localFiles()
	}
	config, known := d.config()
	if !known {
		return traits
	}
	layers := d.layers(config)
	blocks := min(config.Blocks, slices.Max(layers))
	size := config.Bytes(blocks, d.exact())
	if size > mostBytes { // Fit refuses it, whatever the budget
		return traits
	}
	traits.StateSize, traits.FitMemory = int64(size), int64(2*size) // Fit also holds their copy for the host

	// A window has its features, its enlarged pixels, and seven sets of tokens: positions, tokens, queries, and keys and values twice.
	const sets, overlapped = 7, 1.3 // windows cover so many times their frame
	patches := d.Window * d.Window
	perPatch := float64(survey.FloatSize * (vit.Bands*config.Patch*config.Patch + (len(layers)+sets)*config.Width))
	// A frame of only a few windows still holds a whole one.
	traits.Resident = int64(config.NetworkBytes(blocks, d.exact(), runtime.GOMAXPROCS(0), patches) + perPatch*float64(patches))
	if d.Weights != nil {
		traits.Scratch = overlapped * perPatch / windowsPerHeld / float64(d.Cell*d.Cell)
		traits.Scratch += survey.FloatSize * vit.Bands // the image in the network's colours, whatever the cell
	}
	return traits
}

func (d *dinov2) channels() int { return len(d.Layers) * d.Weights.Config.Width }

func (d *dinov2) Fit(c *sdk.Call, data *sdk.Data) (err error) {
	if err := d.load(c); err != nil {
		return err
	}
	if d.Cell == 0 {
		d.Cell, err = workingCell(data)
		if err != nil {
			return err
		}
	}
	d.Colours, err = colours(data)
	return err
}

// layers is the option in order, or else what auto stands for.
func (d *dinov2) layers(config vit.Config) []int {
	layers := d.Layers
	if len(layers) == 0 {
		const quarters = 4 // the last block alone has lost much of what tells a thing from its surroundings
		for i := range quarters {
			layers = append(layers, kernel.DivideUp((i+1)*config.Blocks, quarters))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(layers)))
}

// chooseLayers derives the option or checks it, and returns how many blocks are needed.
func (d *dinov2) chooseLayers(config vit.Config) (int, error) {
	d.Layers = d.layers(config)
	deepest := slices.Max(d.Layers)
	if deepest > config.Blocks {
		return 0, fmt.Errorf("layers has %d, and the network has only %d blocks", deepest, config.Blocks)
	}
	return deepest, nil
}

func (d *dinov2) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	image := raster.NewField(in[0].Lattice, vit.Bands)
	d.Colours.Apply(image.Matrix(), in[0].Matrix())
	out := c.NewField(image.WithCell(d.Cell), d.channels())
	return out, d.blendWindows(c, out, image)
}
