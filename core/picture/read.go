package picture

import (
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format
	"os"

	_ "golang.org/x/image/bmp" // registers the format
)

// Inspect describes each page of an image file without decoding it.
func Inspect(path string) ([]Header, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	config, _, err := image.DecodeConfig(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	header := Header{Width: config.Width, Height: config.Height, Bands: 3}
	if config.ColorModel == color.GrayModel {
		header.Bands = 1
	}
	return []Header{header}, header.check()
}

// Read decodes a page, counted from 0, as a picture.
func Read(path string, page int) (*Image, error) {
	stored, err := ReadStored(path, page)
	if err != nil {
		return nil, err
	}
	return stored.picture(), nil
}

// ReadStored decodes a page, counted from 0, as a label mask needs it.
func ReadStored(path string, _ int) (*Stored, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded, _, err := image.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return fromStandard(decoded), nil
}
