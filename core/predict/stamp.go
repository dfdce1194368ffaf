package predict

import (
	"encoding/json"
	"fmt"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/model"
)

// A stamp is the line of text in a label image. It says what the labels were made
// from, and holds their row of areas.csv, so that resuming need not read them.
type stamp struct {
	origin
	pixels []int64 // of each class; nil in a file of the first release
	unlike string
	ground []int64 // of each class in square centimetres, if the image is a map
}

// An origin is what labels were made from.
type origin struct {
	model string // its checksum
	input string // a hash of the image, and of the files that stages read for it
	file  string // a hash of the image's path, which tells an edited file from another of its name
}

func originOf(m *model.Model, e *dataset.Example, inputDigest string) origin {
	const hashLength = 16
	path := e.Name // of a synthetic scene, which has no file
	if e.Path != "" {
		path = resolved(e.Path)
	}
	return origin{m.Checksum, inputDigest, string(cache.KeyOf(path)[:hashLength])}
}

// sameImage reports whether two origins are of one image, which may have been edited or moved.
func (o origin) sameImage(other origin) bool { return o.file == other.file || o.input == other.input }

// sameLabels reports whether two origins stand for equal labels.
func (o origin) sameLabels(other origin) bool {
	return o.model == other.model && o.input == other.input
}

const (
	originFormat = "model %s image %s file %s"
	originFields = 3
)

func (s stamp) String() string {
	pixels, _ := json.Marshal(s.pixels) // integers always can be
	text := fmt.Sprintf(originFormat+" pixels %s unlike %+q", s.model, s.input, s.file, pixels, s.unlike)
	if s.ground != nil {
		ground, _ := json.Marshal(s.ground)
		text += " ground " + string(ground)
	}
	return text
}

// readStamp returns nil for a file that is not a label image. whole reports whether the file has its end.
func readStamp(path string) (found *stamp, whole bool, err error) {
	text, whole, err := imageio.ReadStamp(path)
	var s stamp
	var pixels, ground []byte
	if fields, _ := fmt.Sscanf(text, originFormat+" pixels %s unlike %q ground %s", &s.model, &s.input, &s.file, &pixels, &s.unlike, &ground); fields < originFields {
		return nil, false, err
	}
	if json.Unmarshal(pixels, &s.pixels) != nil {
		s.pixels = nil
	}
	if json.Unmarshal(ground, &s.ground) != nil || len(s.ground) != len(s.pixels) {
		s.ground = nil
	}
	return &s, whole, err
}

func (s stamp) area(e *dataset.Example) Area {
	return Area{Image: e.Name, Width: e.Width, Height: e.Height, Depth: e.Depth, Pixels: s.pixels, Ground: s.ground, Unlike: s.unlike}
}
