// Command client is the sweep's user of the Go API: it opens a model, and labels the images of a folder one by one.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/potts/potts"
)

func main() {
	if err := labelAll(context.Background(), os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func labelAll(ctx context.Context, plugins, saved, folder string) error {
	engine, err := potts.Start(ctx, potts.Options{Plugins: []string{plugins}})
	if err != nil {
		return err
	}
	defer engine.Close()
	model, err := engine.Open(saved)
	if err != nil {
		return err
	}
	files, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, file := range files {
		images, err := model.OpenImages(filepath.Join(folder, file.Name()))
		if err != nil {
			return err
		}
		if _, err := model.Predict(ctx, images[0], potts.Query{}); err != nil {
			return err
		}
	}
	return nil
}
