// Package discover works out what a folder of images and labels holds.
package discover

import "github.com/potts/potts/core/dataset"

// Open finds the examples of a dataset file, of a folder, or of generated scenes.
func Open(spec string, seed uint64) (*dataset.Dataset, error) { return dataset.Open(spec, seed) }
