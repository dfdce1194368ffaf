package predict

import (
	"errors"
	"os"
	"testing"

	"github.com/potts/potts/core/dataset"
)

func TestAFailedImageGivesUpItsDraftAtOnce(t *testing.T) {
	o, e := optionsWith(t.TempDir(), "a"), &dataset.Example{Width: 1, Height: 1}
	o.Probabilities = true
	w := NewWriter(o)
	d, err := w.draftOf(e)
	if err != nil {
		t.Fatal(err)
	}
	w.Discard(e)
	if _, err := d.extras[0].(*probabilityFile).WriteAt([]byte{0}, 0); !errors.Is(err, os.ErrClosed) {
		t.Errorf("writing to the draft gave %v", err)
	}
}
