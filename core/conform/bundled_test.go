package conform_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/potts/potts/core/conform"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/protocol"
)

// configs are for the stages that cannot run, or would be slow, under their defaults.
var configs = map[string]conform.Config{
	"dinov2": {Options: fmt.Sprintf(`{"folder":%q}`, testenv.TinyNetwork())},
}

// savedScores sets a stage up to read each scene's scores from a folder of .npy files.
func savedScores(t *testing.T) conform.Config {
	folder := t.TempDir()
	return conform.Config{Options: fmt.Sprintf(`{"folder":%q}`, folder), Files: func(name string, scene conform.Scene) {
		var file bytes.Buffer
		scores := scene.Scores.Resample(1)
		err := npy.Write(&file, []int{scores.Height, scores.Width, scores.Channels}, scores.Data)
		name = filepath.Join(folder, strings.TrimSuffix(name, ".png")+".npy")
		if err := errors.Join(err, os.WriteFile(name, file.Bytes(), 0o600)); err != nil {
			t.Error(err)
		}
	}}
}

func TestBundledStagesConform(t *testing.T) {
	configs["precomputed"] = savedScores(t)
	folder := testenv.Binaries(t)
	t.Setenv("POTTS_CACHE_DIR", t.TempDir())
	h, err := host.Open(t.Context(), host.Config{Folders: []string{folder}})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	for _, plugin := range h.Plugins() {
		if plugin.Err != nil {
			t.Errorf("%s: %v", plugin.Path, plugin.Err)
		}
	}
	if len(h.Stages()) == 0 {
		t.Fatal("no stages were found")
	}
	for _, stage := range h.Stages() {
		t.Run(stage.Info.Kind.Word()+"/"+stage.Info.Name, func(t *testing.T) {
			checkDocumented(t, stage.Info)
			for _, verdict := range conform.Run(t.Context(), stage.Plugin, stage.Info, configs[stage.Info.Name]) {
				if verdict.Err != nil {
					t.Errorf("%s: %v", verdict.Check, verdict.Err)
				}
			}
		})
	}
}

func checkDocumented(t *testing.T, info *protocol.StageInfo) {
	if info.Doc == "" {
		t.Error("the stage has no documentation")
	}
	for _, option := range info.Options {
		if option.Doc == "" {
			t.Errorf("option %s has no documentation", option.Name)
		}
	}
	for _, parameter := range info.Parameters {
		if parameter.Doc == "" {
			t.Errorf("parameter %s has no documentation", parameter.Name)
		}
	}
}
