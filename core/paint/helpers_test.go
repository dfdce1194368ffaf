package paint

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/potts/potts"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/paint/painttest"
	"github.com/potts/potts/core/scenes"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/raster"
)

var scenery = scenes.Set{Count: 3, Width: 160, Height: 120, Classes: 2, Seed: 1}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sceneFolder has the scenes as 0.png, 1.png and so on, in a subfolder if one is named.
func sceneFolder(t *testing.T, below string) string {
	root := t.TempDir()
	for i := range scenery.Count {
		check(t, imageio.WritePNG(filepath.Join(root, below, fmt.Sprint(i, ".png")), scenery.Image(i), ""))
	}
	return root
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.WriteFile(path, []byte(text), 0o666))
}

// A visit is a painter that is being served.
type visit struct {
	*testing.T
	painttest.Client
	server  *Server
	painter *Painter
	stop    func()
}

func serve(t *testing.T, config Config) visit {
	t.Helper()
	t.Setenv("POTTS_CACHE_DIR", filepath.Join(testenv.Binaries(t), "..", "paint-cache"))
	config.Engine.Plugins = append(config.Engine.Plugins, testenv.Binaries(t))
	if config.Pipeline == "" {
		config.Pipeline = "sketch"
	}
	painter, err := Open(t.Context(), config)
	check(t, err)
	server, err := Listen(0)
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, painter) }()
	stop := sync.OnceFunc(func() {
		cancel()
		err := <-served
		check(t, errors.Join(err, painter.Close()))
	})
	t.Cleanup(stop)
	return visit{t, painttest.Client(server.Address()), server, painter, stop}
}

func (v visit) call(name string, fields painttest.Fields) []byte {
	v.Helper()
	answer, err := v.Call(name, fields)
	check(v.T, err)
	return answer
}

func (v visit) await(wanted func(painttest.Status) bool) painttest.Status {
	v.Helper()
	ctx, cancel := context.WithTimeout(v.Context(), 2*time.Minute)
	defer cancel()
	status, err := v.Await(ctx, wanted)
	check(v.T, err)
	return status
}

// scribble paints every labelled pixel of a mask.
func (v visit) scribble(picture int, scribbles raster.Mask) {
	v.Helper()
	pixels := map[uint8][]image.Point{}
	for i, label := range scribbles.Labels {
		pixels[label] = append(pixels[label], image.Pt(i%scribbles.Width, i/scribbles.Width))
	}
	delete(pixels, potts.Unlabelled)
	for label, own := range pixels {
		check(v.T, v.Dots(picture, int(label), own...))
	}
}

func (v visit) answer(picture int) raster.Mask {
	v.Helper()
	mask, err := v.Answer(picture, scenery.Width, scenery.Height)
	check(v.T, err)
	return mask
}

// labels are those of a picture of one tile.
func (v visit) labels(picture int) []uint8 {
	return v.call("labels", painttest.Fields{"picture": picture})
}
