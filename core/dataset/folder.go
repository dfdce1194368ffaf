package dataset

import "path/filepath"

// FileName is the usual name of a folder's dataset file.
const FileName = "dataset.yaml"

func openFolder(folder string, seed uint64) (*Dataset, error) {
	f, err := readFile(filepath.Join(folder, FileName))
	if err != nil {
		return nil, err
	}
	return assemble(f, seed)
}
