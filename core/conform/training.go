package conform

import (
	"context"
	"iter"

	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
)

// training serves examples whose inputs are all in memory, as the host's feeder does, but each only as it is.
func (d *Driver) training(ctx context.Context, train, validation []wire.Example) (remote.Training, error) {
	feeder := &feed.Feeder[int]{
		Train: feed.Computed(train), Validation: feed.Computed(validation), Inputs: train[0].Inputs,
		Classes: len(d.Stage.Classes), Bands: sceneBands, Seed: 1, Threads: d.Threads,
		StoredView: true, Unsupervised: d.Traits.Unsupervised,
	}
	data, err := feeder.Profile()
	pass := func(pull *protocol.Pull) iter.Seq2[remote.Batch, error] { return feeder.Pass(ctx, pull) }
	return remote.Training{Data: data, Threads: d.Threads, Pass: pass}, err
}
