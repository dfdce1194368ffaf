package predict

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/model"
)

func TestAFailedImageGivesUpItsDraftAtOnce(t *testing.T) {
	b, e := Job{Model: &model.Model{}, Out: t.TempDir()}.newBatch(), &dataset.Example{Width: 1, Height: 1}
	file, err := b.probabilityFile(e)
	if err != nil {
		t.Fatal(err)
	}
	b.fail(e, io.ErrUnexpectedEOF)
	if _, err := file.WriteAt([]byte{0}, 0); !errors.Is(err, os.ErrClosed) {
		t.Errorf("writing to the draft gave %v", err)
	}
}
