package discover

import (
	"fmt"
	"testing"

	"github.com/potts/potts/core/dataset/internal/fixture"
)

func TestFilesNumberedAfterAZAreProposedAsVolumes(t *testing.T) {
	for name, depth := range map[string]int{"cell%d_z%02d.png": 3, "cell%d_%02d.png": 1} {
		files := map[string]string{}
		for i := range 12 {
			own := fmt.Sprintf(name, i/3, i%3)
			files["images/"+own], files["masks/"+own] = fixture.Photograph(i), fixture.PNG(fixture.Greys(0, 255))
		}
		drafts, err := Discover(fixture.Write(t, files), 0)
		if err != nil {
			t.Fatal(err)
		}
		if all := drafts[0].Data.All(); len(all) != 12/depth || all[0].Depth != depth {
			t.Errorf("%s gives %d images of %d slices: %q", name, len(all), all[0].Depth, drafts[0].Choices)
		}
	}
}
