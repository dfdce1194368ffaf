package e2e

import (
	"bufio"
	"fmt"
	"image"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/paint/painttest"
	"github.com/potts/potts/internal/testenv"
)

func TestAKilledPainterLosesNoSavedStroke(t *testing.T) {
	const side = 200
	u := newUser(t, "count=1,width=32,height=32,classes=2")
	folder := u.path("photos")
	u.check(imageio.WritePNG(filepath.Join(folder, "a.png"), &imageio.Image{Width: side, Height: side, Bands: 1, Uint8: make([]uint8, side*side)}, ""))
	saved := 0
	for round := range 4 {
		server := exec.Command(filepath.Join(testenv.Binaries(t), "potts"), "paint", folder, "--no-browser")
		server.Env = append(server.Environ(), fmt.Sprint("POTTS_CACHE_DIR=", u.path("cache")))
		output, err := server.StdoutPipe()
		u.check(err)
		u.check(server.Start())
		kill := func() { _ = server.Process.Kill() } // it may be dead already
		t.Cleanup(kill)
		address, err := bufio.NewReader(output).ReadString('\n')
		u.check(err)
		paint := func() error {
			return painttest.Client(strings.TrimSpace(address)).Dots(0, saved%2, image.Pt(saved%side, saved/side))
		}
		u.check(paint())
		time.AfterFunc(time.Duration(1+7*round)*time.Millisecond, kill)
		for paint() == nil {
			saved++
		}
		_ = server.Wait() // it was killed

		d, err := dataset.Open(folder, 0)
		u.check(err)
		for pixel, label := range u.masks(d.Train)[0].Labels[:saved] {
			if int(label) != pixel%2 {
				t.Fatalf("stroke %d of the %d that were saved is lost", pixel, saved)
			}
		}
	}
}
