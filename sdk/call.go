package sdk

import (
	"math/rand/v2"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/raster"
)

// A Call is a stage's view of the host while it works on one example, or fits.
// A test can fill one in by hand.
type Call struct {
	Classes int
	Threads int    // how many the stage may use; results must not depend on it
	Seed    uint64 // differs between stages and between examples
	Frame   raster.Frame
	Name    string // the image's path within its data set, with slashes
	Path    string // the image's file, if it has one
	// Valid is 0 for each pixel of the frame that has no data, and nil if all have data.
	// The host has filled such pixels from their neighbours, and will give them no label.
	Valid []uint8

	host     *conversation
	channels []int32
	want     energy.Want
	bounds   []*protocol.Values
}

// Err is not nil once the host has cancelled the call. Long loops should check it.
func (c *Call) Err() error {
	if c.host == nil {
		return nil
	}
	return c.host.stream.Context().Err()
}

// Rand returns a generator that starts from the call's seed.
func (c *Call) Rand() *rand.Rand { return rand.New(rand.NewPCG(c.Seed, 0)) }

// Make returns n zeros in the memory shared with the host, so that an output
// built of them travels without a copy. T must hold no pointers. Ordinary
// slices work as outputs too, and are right for scratch space.
func Make[T any](c *Call, n int) []T {
	values := makeUnset[T](c, n)
	clear(values)
	return values
}

func makeUnset[T any](c *Call, n int) []T {
	if c.host == nil || n == 0 {
		return make([]T, n)
	}
	block, err := c.host.allocate(n * arena.SizeOf[T]())
	if err != nil {
		panic(err) // the call is over: the host has gone or refused
	}
	arena.Populate(c.host.memory, block)
	return arena.View[T](c.host.memory[block.Offset:], n)
}

// NewField returns an output field of zeros, by [Make].
func (c *Call) NewField(on raster.Lattice, channels int) raster.Field {
	return raster.Field{Lattice: on, Channels: channels, Data: Make[float32](c, on.Cells()*channels)}
}

// NewUnsetField is [Call.NewField] for a stage that writes every value. It spares a pass over the
// memory, which holds whatever was there before.
func (c *Call) NewUnsetField(on raster.Lattice, channels int) raster.Field {
	return raster.Field{Lattice: on, Channels: channels, Data: makeUnset[float32](c, on.Cells()*channels)}
}

// NewTerm returns an output term whose Values are zeros, by [Make].
func (c *Call) NewTerm(g *energy.Graph, form energy.Form) energy.Term {
	return energy.Term{Form: form, Values: Make[float32](c, g.Length(form))}
}

// NewSetTerm is [Call.NewTerm] for a form over sets of nodes.
func (c *Call) NewSetTerm(g *energy.Graph, form energy.Form, sets *energy.Sets) energy.Term {
	return energy.Term{Form: form, Values: Make[float32](c, sets.Length(g, form)), Sets: sets}
}

// newGradient returns zeros for a term's Values and Matrix.
func (c *Call) newGradient(of energy.Term) energy.Term {
	gradient := energy.Term{Form: of.Form, Values: Make[float32](c, len(of.Values))}
	if of.Matrix != nil {
		gradient.Matrix = Make[float32](c, len(of.Matrix))
	}
	if of.Points != nil {
		gradient.Points, gradient.Dims = Make[float32](c, len(of.Points)), of.Dims
	}
	return gradient
}

// Progress moves the stage's progress bar, and shows the host that it is alive.
func (c *Call) Progress(done, total int) {
	c.report(&protocol.Progress{Done: int64(done), Total: int64(total)})
}

// Record adds a point to one of the stage's learning curves in the report.
func (c *Call) Record(curve string, value float64) {
	c.report(&protocol.Progress{Curve: curve, Value: value})
}

func (c *Call) report(progress *protocol.Progress) {
	if c.host != nil {
		c.host.tell(&protocol.PluginMessage{Message: &protocol.PluginMessage_Progress{Progress: progress}})
	}
}
