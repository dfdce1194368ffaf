package dinov2

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/potts/potts/plugins/features/dinov2/internal/hub"
	"github.com/potts/potts/plugins/features/dinov2/internal/safetensors"
	"github.com/potts/potts/plugins/features/dinov2/internal/vit"
	"github.com/potts/potts/sdk"
)

const (
	configFile, weightsFile = "config.json", "model.safetensors"
	// mostBytes leaves the other stages some room in a model file's 2 GiB.
	mostBytes = 1.9e9
)

func (d *dinov2) localFiles() []string {
	if d.Folder == "" {
		return nil
	}
	return []string{filepath.Join(string(d.Folder), configFile), filepath.Join(string(d.Folder), weightsFile)}
}

// load sets the weights. It reads the small file first, so that a wrong network is refused before it is downloaded.
func (d *dinov2) load(c *sdk.Call) error {
	path, err := d.find(c, configFile)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	config, err := vit.ParseConfig(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	blocks, err := d.chooseLayers(config)
	if err != nil {
		return err
	}
	if size := config.Bytes(blocks, d.exact()); size > mostBytes {
		return fmt.Errorf("the network would take %.1f GB, too much for a model file; choose a smaller one, earlier layers, or precision: fast", size/1e9)
	}
	path, err = d.find(c, weightsFile)
	if err != nil {
		return err
	}
	d.Weights, err = readWeights(path, config, blocks, d.exact())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func readWeights(path string, config vit.Config, blocks int, exact bool) (*vit.Weights, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tensors, err := safetensors.Open(file, info.Size())
	if err != nil {
		return nil, err
	}
	return vit.Read(tensors, config, blocks, exact)
}

// find returns the path of one of the network's files. One from the hub fixes the revision.
func (d *dinov2) find(c *sdk.Call, name string) (string, error) {
	if d.Folder != "" {
		path := filepath.Join(string(d.Folder), name)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s has no %s; the folder needs a network's %s and %s", d.Folder, name, configFile, weightsFile)
		}
		return path, nil
	}
	client, err := hub.FromEnvironment()
	if err != nil {
		return "", err
	}
	ctx, stop := watch(c, client)
	defer stop()
	model := hub.Model{Name: d.Model, Revision: d.Revision}
	path, commit, err := client.Fetch(ctx, model, name)
	if err != nil {
		return "", fmt.Errorf("cannot get %s of %s: %w\nTo do without the hub, save these two files in one folder:\n  %s\n  %s\n"+
			"and name it in the stage's option folder. For the pipeline pretrained, add --set features.dinov2.folder=FOLDER",
			name, d.Model, err, client.Address(model, configFile), client.Address(model, weightsFile))
	}
	d.Revision = commit
	return path, nil
}

// watch shows the client's progress until stop is called, and ends ctx if the host cancels. It
// reports even when nothing comes, or the host would take a wait for the hub or for a lock as a hang.
func watch(c *sdk.Call, client *hub.Client) (ctx context.Context, stop func()) {
	const interval, kilobyte = 200 * time.Millisecond, 1000
	var done, total atomic.Int64
	client.Progress = func(have, size int64) {
		done.Store(have / kilobyte)
		total.Store(size / kilobyte)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer cancel()
		for c.Err() == nil {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
				c.Progress(int(done.Load()), int(total.Load()))
			}
		}
	}()
	return ctx, func() {
		cancel()
		<-ended
	}
}
