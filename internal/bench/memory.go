package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"

	"golang.org/x/image/draw"

	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/internal/table"
)

// memory labels enlarged photographs under a small budget and a large one.
func (b *bench) memory() *table.Table {
	const photographs, factor = 6, 5
	model, folder := b.defaultOn("msrc21").model, b.fresh()
	check(os.Mkdir(folder, 0o777))
	var names []string
	for _, path := range feed.Evenly(must(filepath.Glob(b.data("msrc21/images/*.png"))), photographs) {
		small := readPNG(path)
		large := image.NewRGBA(image.Rectangle{Max: small.Bounds().Size().Mul(factor)})
		draw.CatmullRom.Scale(large, large.Rect, small, small.Bounds(), draw.Src, nil)
		var file bytes.Buffer
		check(png.Encode(&file, large))
		names = append(names, filepath.Base(path))
		check(os.WriteFile(filepath.Join(folder, filepath.Base(path)), file.Bytes(), 0o666))
	}
	t, first := newTable("--memory", "seconds", "memory, GB", "labels as with 16GB in the worst image, %"), ""
	for _, budget := range []string{"16GB", "512MB"} {
		out := b.fresh()
		c := b.potts("predict", model, folder, "--out", out, "--memory", budget)
		if first == "" {
			first = out
		}
		worst := 100.0
		for _, name := range names {
			worst = min(worst, agreement(readPNG(filepath.Join(first, name)), readPNG(filepath.Join(out, name))))
		}
		t.Add(budget, figure(c.Seconds), figure(c.Gigabytes), fmt.Sprintf("%.2f", worst))
	}
	return t
}

func readPNG(path string) image.Image {
	return must(png.Decode(bytes.NewReader(must(os.ReadFile(path)))))
}

// agreement is the percentage of pixels at which two label images are equal.
func agreement(a, b image.Image) float64 {
	ours, theirs, same := a.(*image.Paletted).Pix, b.(*image.Paletted).Pix, 0
	for i := range ours {
		if ours[i] == theirs[i] {
			same++
		}
	}
	return 100 * float64(same) / float64(len(ours))
}
