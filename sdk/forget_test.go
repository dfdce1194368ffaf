package sdk_test

import (
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

var preparations int

type counted struct{}

func (*counted) Prepare() error {
	preparations++
	return nil
}

func (*counted) Extract(_ *sdk.Call, in []raster.Field) (raster.Field, error) { return in[0], nil }

func TestAStageIsKeptUntilTheHostSaysToForgetIt(t *testing.T) {
	server, err := sdk.NewServer(nil, sdk.Features[counted]("counted"))
	if err != nil {
		t.Fatal(err)
	}
	stage := &protocol.Stage{Kind: protocol.Kind_KIND_FEATURES, Name: "counted", Key: 7}
	preparations = 0
	for i, step := range []struct {
		forget []uint64
		want   int
	}{{nil, 1}, {nil, 1}, {[]uint64{8}, 1}, {[]uint64{8, 7}, 2}} {
		if _, err := server.Describe(t.Context(), &protocol.DescribeRequest{Stage: stage, Forget: step.forget}); err != nil || preparations != step.want {
			t.Fatalf("after call %d it was prepared %d times, want %d: %v", i, preparations, step.want, err)
		}
	}
}
