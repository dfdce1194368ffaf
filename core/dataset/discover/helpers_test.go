package discover

import (
	"image/color"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/fixture"
)

const side = fixture.Side

type canvas = fixture.Canvas

var (
	asPNG, asJPEG, withOrientation = fixture.PNG, fixture.JPEG, fixture.WithOrientation
	greys, paletted, colours       = fixture.Greys, fixture.Paletted, fixture.Colours
	square, photograph             = fixture.Square, fixture.Photograph
	wantError, wantNote            = fixture.WantError, fixture.WantNote

	red, blue = color.RGBA{200, 0, 0, 255}, color.RGBA{0, 0, 200, 255}
	binaryPNG = asPNG(greys(0, 255))
)

// files maps slash paths to their content.
type files map[string]string

func (f files) write(t testing.TB) (folder string) { return fixture.Write(t, f) }

func (f files) open(t testing.TB) *dataset.Dataset {
	t.Helper()
	d, err := Open(f.write(t), 0)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func names(examples []*dataset.Example) string {
	return strings.Join(every.Map(examples, func(e *dataset.Example) string { return e.Name }), " ")
}
