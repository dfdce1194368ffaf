package model

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/protocol"
)

// A FolderOption is an option that names a folder, such as another model's
// probabilities. It is the one kind that can change after training.
type FolderOption struct {
	Step *pipeline.Step
	Name string
	Path string // as --set spells it
}

// Folders lists the model's folder options.
func (m *Model) Folders(c pipeline.Catalog) ([]FolderOption, error) {
	var folders []FolderOption
	for _, step := range m.Pipeline.Steps {
		info, err := c.Info(step.Kind, step.Use)
		if err != nil {
			return nil, fmt.Errorf("stage %s: %w", step.Name, err)
		}
		for _, option := range info.Options {
			if option.Type == protocol.Option_TYPE_FOLDER && !option.List {
				folders = append(folders, FolderOption{step, option.Name, step.Path() + "." + option.Name})
			}
		}
	}
	return folders, nil
}

// SetFolders applies the PATH=FOLDER of each --set flag.
func (m *Model) SetFolders(c pipeline.Catalog, sets []string) error {
	if len(sets) == 0 {
		return nil
	}
	folders, err := m.Folders(c)
	if err != nil {
		return err
	}
	byPath, paths := map[string]FolderOption{}, []string{}
	for _, folder := range folders {
		byPath[folder.Path], paths = folder, append(paths, folder.Path)
	}
	for _, set := range sets {
		path, value, _ := strings.Cut(set, "=")
		folder, ok := byPath[path]
		if !ok || value == "" {
			return fmt.Errorf("--set %s: only a folder can change in a trained model, as PATH=FOLDER; %s", set, suggest.Hint(path, paths))
		}
		if err := folder.set(value); err != nil {
			return fmt.Errorf("--set %s: %w", set, err)
		}
		m.Moved = append(m.Moved, folder.Step.Name)
	}
	return m.Seal() // it is another model now, with another checksum
}

func (f FolderOption) set(folder string) error {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	options := map[string]json.RawMessage{}
	if err := json.Unmarshal([]byte(f.Step.Options), &options); err != nil {
		return err
	}
	options[f.Name], err = json.Marshal(absolute)
	if err != nil {
		return err
	}
	text, err := json.Marshal(options)
	f.Step.Options = string(text)
	return err
}
