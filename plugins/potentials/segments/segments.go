// Package segments is the robust Pⁿ Potts model of Kohli, Ladický and Torr (2009), over superpixels.
package segments

import (
	"github.com/potts/potts/plugins/internal/slic"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the potential "segments".
var Stage = sdk.Potential[segments]("segments").Doc(`Cuts the image into superpixels, and charges each for its nodes that disagree with its commonest label.
The charge has a limit, so a superpixel that truly lies across a border can still be split. It moves outlines onto the
image's edges, and removes specks. It reads the first three bands as colour, and needs the solver expansion or meanfield.`)

type segments struct {
	Size        int     `default:"16" min:"2" max:"1024" doc:"typical side of a superpixel, in pixels"`
	Compactness float64 `default:"10" min:"0.01" doc:"the difference in CIE Lab colour that counts as much as a distance of size; more makes squarer superpixels"`

	Slope float64 `learn:"init=2,min=0" doc:"cost of each node that disagrees"`
	Limit float64 `learn:"init=0.5,min=0" doc:"the most that a superpixel pays, divided by its number of nodes"`
}

// rounds of k-means, after which few pixels still change their superpixel.
const rounds = 4

func (s *segments) Traits(sdk.Setup) sdk.Traits {
	const indexBytes = 3 * 4 // each pixel's superpixel, each node's, and the sets
	return sdk.Traits{
		MaxInputs: 1, Form: energy.SetPotts, Needs: []sdk.Property{sdk.LabelStates},
		Reach: 2 * s.Size, Scratch: slic.Bytes + indexBytes,
	}
}

func (s *segments) Term(c *sdk.Call, g *energy.Graph, in []raster.Field) (energy.Term, error) {
	superpixels := make([]int32, g.Pixels())
	count := slic.Settings{Size: s.Size, Compactness: s.Compactness, Rounds: rounds}.Cut(c.Threads, superpixels, in[0])
	sets := g.Group(count, func(x, y int) int32 { return superpixels[y*g.Width+x] })
	term := c.NewSetTerm(g, energy.SetPotts, sets)
	for set := range sets.Count() {
		slope, limit := slopeAndLimit(term, set, g.Classes)
		*slope, *limit = float32(s.Slope), float32(s.Limit*float64(len(sets.Members(set))))
	}
	return term, nil
}

func (s *segments) Backward(_ *sdk.Call, g *energy.Graph, _ []raster.Field, out, grad energy.Term, into sdk.Gradient[segments]) error {
	for set := range out.Sets.Count() {
		slope, limit := slopeAndLimit(grad, set, g.Classes)
		into.Parameters.Slope += float64(*slope)
		into.Parameters.Limit += float64(*limit) * float64(len(out.Sets.Members(set)))
	}
	return nil
}

// slopeAndLimit finds a set's last two values. Those before them are its classes' costs, which stay zero.
func slopeAndLimit(t energy.Term, set, classes int) (slope, limit *float32) {
	values := t.Values[set*(classes+2):]
	return &values[classes], &values[classes+1]
}
