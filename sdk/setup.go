package sdk

import (
	"math"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Setup is what traits may depend on, beside options and state.
type Setup struct {
	Classes int
	// Inputs have the cell size and channels of the stage's inputs, and no Data.
	// They are nil until the stages before this one are fitted.
	Inputs []raster.Field
	// Data is the profile that Fit will get, with these Inputs. Its images cannot
	// be read. It is set when the host asks for FitMemory, and may be nil at other times.
	Data *Data

	bounds map[string]*protocol.Values
}

func newSetup(request *protocol.DescribeRequest) Setup {
	setup := Setup{Inputs: wire.ReceiveShapes(request.Stage.Inputs)}
	if request.Data != nil {
		setup.Data = newData(nil, request.Data)
		setup.Data.Inputs = setup.Inputs
	}
	return setup
}

// Bounds returns the range that the pipeline allows a parameter.
func (s Setup) Bounds(parameter string) (low, high float64) { return boundsOf(s.bounds[parameter]) }

func boundsOf(v *protocol.Values) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if v != nil && v.Min != nil {
		low = *v.Min
	}
	if v != nil && v.Max != nil {
		high = *v.Max
	}
	return low, high
}
