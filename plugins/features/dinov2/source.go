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

// published has the shapes of Meta's networks, so that their memory is known before anything is downloaded.
var published = map[string]string{
	"facebook/dinov2-small": `"hidden_size": 384, "num_attention_heads": 6`,
	"facebook/dinov2-base":  `"hidden_size": 768, "num_attention_heads": 12`,
	"facebook/dinov2-large": `"hidden_size": 1024, "num_attention_heads": 16, "num_hidden_layers": 24`,
	"facebook/dinov2-giant": `"hidden_size": 1536, "num_attention_heads": 24, "num_hidden_layers": 40, "use_swiglu_ffn": true`,
}

// config returns the network's shape, if that can be had without asking the hub. Fit reports what is wrong with a folder.
func (d *dinov2) config() (config vit.Config, known bool) {
	var text []byte
	switch shape, ok := published[d.Model]; {
	case d.Weights != nil:
		return d.Weights.Config, true
	case d.Folder != "":
		text, _ = os.ReadFile(filepath.Join(string(d.Folder), configFile))
	case ok:
		text = []byte(`{"model_type": "dinov2", "image_size": 518, ` + shape + `}`)
	}
	config, err := vit.ParseConfig(text)
	return config, err == nil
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
