package sdk_test

import (
	"strings"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/sdktest"
)

type flat struct{}

func (flat) Weight(sdk.Edge) float64 { return 1 }

type mistyped struct{}

func (mistyped) Weight(sdk.Edge) float64 { return 1 }
func (mistyped) Prepare()                {}

type unsupported struct {
	flat
	Size uint
}

func TestMistakesInADeclarationStopThePlugin(t *testing.T) {
	for want, stage := range map[string]sdk.Stage{
		"the Prepare method of stage a": sdk.EdgePotential[mistyped]("a"),
		"field Size":                    sdk.EdgePotential[unsupported]("b"),
	} {
		if _, err := sdk.NewServer(nil, stage); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

type forgetful struct{ images int }

func (f *forgetful) Fit(_ *sdk.Call, data *sdk.Data) error {
	f.images = data.Train.Images
	return nil
}

func (f *forgetful) Weight(e sdk.Edge) float64 { return e.From[7] * float64(f.images) }

func TestFitMayNotKeepWhatIsNotSaved(t *testing.T) {
	scene := sdktest.NewScene(1, 4, 4, 2)
	err := sdktest.New(t, sdk.EdgePotential[forgetful]("forgetful"), sdktest.Config{}).Fit([]sdk.Example{{Mask: scene.Mask}}, nil)
	if err == nil || !strings.Contains(err.Error(), "the field images, which is not saved") {
		t.Error(err)
	}
}

func TestAPanicShowsOnlyTheStagesOwnLines(t *testing.T) {
	scene := sdktest.NewScene(1, 4, 4, 2)
	_, err := sdktest.New(t, sdk.EdgePotential[forgetful]("forgetful"), sdktest.Config{}).Term(scene.Grid(1), scene.Image)
	if err == nil || !strings.Contains(err.Error(), "(*forgetful).Weight, at ") || strings.Contains(err.Error(), "grpc") {
		t.Error(err)
	}
}
