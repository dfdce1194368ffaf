package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/klauspost/compress/zlib"

	"github.com/potts/potts"
	"github.com/potts/potts/core/scenes"
	"github.com/potts/potts/internal/table"
)

var streamSide = flag.Int("side", 50_000, "the width and height of the stream suite's image")

// stream labels a tiled TIFF that is far larger than memory.
func (b *bench) stream() *table.Table {
	side := *streamSide
	model, image := b.trainOnScenes("drf").model, b.path("mosaic.tif")
	check(os.WriteFile(image, mosaic(side), 0o666))
	c := b.potts("predict", model, image, "--out", b.fresh())
	t := newTable("image", "seconds", "s a megapixel", "memory, GB")
	t.Add(fmt.Sprintf("%d × %[1]d", side), figure(c.Seconds), figure(c.Seconds*1e6/float64(side*side)), figure(c.Gigabytes))
	return t
}

// box labels single boxes of that TIFF through the Go API. The first time includes all that a program does once.
func (b *bench) box() *table.Table {
	const boxSide = 512
	side, ctx := *streamSide, context.Background()
	saved, path := b.trainOnScenes("default").model, b.path("mosaic.tif")
	check(os.WriteFile(path, mosaic(side), 0o666))
	start := time.Now()
	engine := must(potts.Start(ctx, potts.Options{Plugins: []string{b.bin}}))
	defer engine.Close()
	model := must(engine.Open(saved))
	image := must(model.OpenImages(path))[0]
	t := newTable("box", "seconds")
	for i, name := range []string{"the first, with start-up", "the second", "the third"} {
		corner := (side - boxSide) * (i + 1) / 4
		must(model.Predict(ctx, image, potts.Query{Box: potts.Rect(corner, corner, corner+boxSide, corner+boxSide)}))
		t.Add(name, figure(time.Since(start).Seconds()))
		start = time.Now()
	}
	return t
}

// mosaic is a colour TIFF whose tiles point at a few compressed scenes. The file
// is small, but a reader has to decode every tile all the same.
func mosaic(side int) []byte {
	const tileSide, sceneCount, headerSize = 512, 7, 8
	set := scenes.Set{Count: sceneCount, Width: tileSide, Height: tileSide, Classes: scenes.Default.Classes, Seed: 9}
	file := bytes.NewBuffer(make([]byte, headerSize))
	var starts []uint32
	for i := range sceneCount {
		starts = append(starts, uint32(file.Len()))
		compressor := zlib.NewWriter(file)
		must(compressor.Write(set.Image(i).Uint8))
		check(compressor.Close())
	}
	starts = append(starts, uint32(file.Len()))

	// put appends numbers at an even offset, as TIFF wants, and returns the offset.
	put := func(numbers any) uint32 {
		file.Write(make([]byte, file.Len()%2))
		at := file.Len()
		check(binary.Write(file, binary.LittleEndian, numbers))
		return uint32(at)
	}
	across := (side + tileSide - 1) / tileSide
	offsets, sizes := make([]uint32, across*across), make([]uint32, across*across)
	for tile := range offsets {
		scene := (tile%across + 3*(tile/across)) % sceneCount
		offsets[tile], sizes[tile] = starts[scene], starts[scene+1]-starts[scene]
	}
	type field struct {
		Tag, Type    uint16
		Count, Value uint32
	}
	const short, long, deflate, rgb = 3, 4, 8, 2
	fields := []field{
		{256, long, 1, uint32(side)},                    // width
		{257, long, 1, uint32(side)},                    // height
		{258, short, 3, put([]uint16{8, 8, 8})},         // bits
		{259, short, 1, deflate},                        // compression
		{262, short, 1, rgb},                            // photometric
		{277, short, 1, 3},                              // samples
		{322, short, 1, tileSide},                       // tile width
		{323, short, 1, tileSide},                       // tile height
		{324, long, uint32(len(offsets)), put(offsets)}, // tile offsets
		{325, long, uint32(len(sizes)), put(sizes)},     // tile sizes
	}
	directory := put(uint16(len(fields)))
	put(fields)
	put(uint32(0)) // no directory follows
	copy(file.Bytes(), binary.LittleEndian.AppendUint32([]byte("II*\x00"), directory))
	return file.Bytes()
}
