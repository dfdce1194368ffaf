package paint

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// innerLines finds a few level lines that lie well inside a class of the first scene.
func innerLines(label uint8) (lines [][2]point) {
	const length, margin, most = 10, 3, 3
	truth := scenery.Mask(0)
	for y := 20; y < truth.Height-2*most*margin && len(lines) < most; y += 2*margin + 1 {
		for x := 20; x < truth.Width-length-margin; x++ {
			inside := true
			for row := y - margin; row <= y+margin; row++ {
				inside = inside && bytes.Count(truth.Labels[row*truth.Width:][x-margin:x+length+margin], []byte{label}) == length+2*margin
			}
			if inside {
				lines = append(lines, [2]point{{float64(x), float64(y)}, {float64(x + length), float64(y)}})
				break
			}
		}
	}
	return lines
}

func TestThePageInChromium(t *testing.T) {
	chromium, noChromium := exec.LookPath("chromium")
	node, noNode := exec.LookPath("node")
	_, noDriver := os.Stat(filepath.Join("web", "node_modules", "playwright-core"))
	if err := errors.Join(noChromium, noNode, noDriver); err != nil {
		t.Skipf("it needs Chromium, Node.js and `npm ci` in web: %v", err)
	}
	root, strokes := sceneFolder(t, ""), [][][2]point{innerLines(0), innerLines(1)}
	v := serve(t, Config{Folder: root})
	text, err := json.Marshal(strokes)
	check(t, err)
	if output, err := exec.Command(node, filepath.Join("web", "test", "browser.mjs"), chromium, string(v.Client), string(text)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	_, masks := masksOf(t, root)
	for label, lines := range strokes {
		for _, line := range lines {
			for x := int(line[0][0]); x <= int(line[1][0]); x++ {
				if got := masks["0.png"][int(line[0][1])*scenery.Width+x]; int(got) != label {
					t.Fatalf("the mask has %d at x=%d of the stroke %v of class %d", got, x, line, label)
				}
			}
		}
	}
}
