// Package sdktest tests stages without a host.
//
// [Check] is the conformance suite, the same that `potts plugin test` runs:
//
//	func TestConforms(t *testing.T) { sdktest.Check(t, stage, sdktest.Config{}) }
//
// A [Harness] fits and runs a stage on data of your own, to test what it computes.
package sdktest

import (
	"testing"

	"github.com/potts/potts/core/conform"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// Config sets a stage up. The zero value suits most.
type Config struct {
	Options string // a JSON object, such as {"cell": 4}
	// Classes defaults to 2 in a Harness. In Check it defaults to 4, unless the stage needs two labels.
	Classes int
	// Inputs makes the stage's inputs for Check. If it is nil, the stage gets
	// the first that it takes of the scene's Image, its Scores, and both.
	Inputs func(Scene) []raster.Field
	// Files writes whatever the stage reads from disk for the scene of that name, for Check.
	Files func(name string, scene Scene)
}

// A Scene is a small synthetic example: an Image of three bands, its Mask, and
// the Scores of a mediocre classifier. Its method Grid(cell) gives a graph with its truth.
type Scene = conform.Scene

// NewScene paints a scene in which each class has its own colour and stripes, under noise.
func NewScene(seed uint64, width, height, classes int) Scene {
	return conform.NewScene(seed, width, height, classes)
}

// NewVolume is [NewScene] with slices.
func NewVolume(seed uint64, width, height, depth, classes int) Scene {
	return conform.NewVolume(seed, width, height, depth, classes)
}

// Check fails the test if the stage breaks the contract. It checks the stage's
// description; the shapes and values of its outputs, down to images of 1×1; that
// it leaves its inputs alone; that results repeat on any number of threads and
// from saved state; its declared reach and alignment; Select; gradients; and cancellation.
// A stage that takes volumes is checked on those too.
//
// State kept in a package's variables survives here. Only `potts plugin test`,
// which restarts a real process, can find it.
func Check(t testing.TB, stage sdk.Stage, config Config) {
	t.Helper()
	plugin := serve(t, stage)
	for _, verdict := range conform.Run(t.Context(), plugin, plugin.info, conform.Config(config)) {
		if verdict.Err != nil {
			t.Errorf("%s: %s: %v", plugin.info.Name, verdict.Check, verdict.Err)
		}
	}
}
