// Package python tests the Python module with real scripts. It skips unless
// POTTS_TEST_PYTHON names an interpreter, or python3 has the modules.
package python

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/protocol"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// usePython makes the tests' interpreter the python3 that scripts get.
func usePython(t *testing.T) {
	testenv.SkipOnWindows(t, "plugins in Python run on Linux and macOS only")
	named := os.Getenv("POTTS_TEST_PYTHON")
	python, err := exec.LookPath(cmp.Or(named, "python3"))
	if err == nil {
		const probe = "from importlib.util import find_spec; assert all(map(find_spec, ['grpc', 'sklearn', 'google.protobuf']))"
		err = exec.Command(python, "-c", probe).Run()
	}
	if err != nil && named == "" {
		t.Skipf("no python3 with grpcio, protobuf and scikit-learn: %v", err)
	}
	must(t, err)
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "python3"), fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\"\n", python), 0o700))
	t.Setenv("PATH", folder+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("PYTHONPATH", filepath.Join(testenv.Root(), "python"))
}

func potts(t *testing.T, args ...string) (string, error) {
	cmd := exec.Command(filepath.Join(testenv.Binaries(t), "potts"), args...)
	cmd.Env = append(os.Environ(), "POTTS_CACHE_DIR="+t.TempDir())
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestExampleConforms(t *testing.T) {
	usePython(t)
	if output, err := potts(t, "plugin", "test", "potts-plugin-lda"); err != nil || !strings.Contains(output, "ok    restart") {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestExampleLearnsInAPipeline(t *testing.T) {
	usePython(t)
	out := filepath.Join(t.TempDir(), "run")
	output, err := potts(t, "run", "pipeline.yaml", "--data", "synthetic:count=16,classes=2,width=160,height=120", "--out", out)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var metrics struct {
		Average float64 `json:"average_accuracy"`
	}
	text, err := os.ReadFile(filepath.Join(out, "metrics.json"))
	must(t, err)
	must(t, json.Unmarshal(text, &metrics))
	if metrics.Average < 65 {
		t.Errorf("average accuracy is %.1f%%, where chance gives 50%%", metrics.Average)
	}
}

func TestInputsAreViewsAndMistakesAreReported(t *testing.T) {
	usePython(t)
	output, err := potts(t, "plugin", "test", filepath.Join("testdata", "potts-plugin-probes"))
	for _, want := range []string{
		"features views\n  ok    description\n  ok    shapes and values", "read-only", "state must be arrays", "SystemExit", "failed 3 of",
	} {
		if err == nil || !strings.Contains(output, want) {
			t.Errorf("want %q in: %v\n%s", want, err, output)
		}
	}
}

func TestVolumesCropsFilesAndAuto(t *testing.T) {
	usePython(t)
	output, err := potts(t, "plugin", "test", filepath.Join("testdata", "potts-plugin-volumes"), "--stage", "shifted", "--options", `{"weights": "YWJj", "zero": 0}`)
	if err != nil || !strings.Contains(output, "ok    volumes: reach along z") {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestGeneratedMessagesAreCurrent(t *testing.T) {
	usePython(t)
	const dump = "import sys; from potts_plugin import potts_pb2; sys.stdout.buffer.write(potts_pb2.DESCRIPTOR.serialized_pb)"
	encoded, err := exec.Command("python3", "-c", dump).Output()
	must(t, err)
	got, want := &descriptorpb.FileDescriptorProto{}, protodesc.ToFileDescriptorProto(protocol.File_potts_proto)
	must(t, proto.Unmarshal(encoded, got))
	for _, message := range want.MessageType {
		for _, field := range message.Field {
			field.JsonName = nil // only Go's generator records it
		}
	}
	if !proto.Equal(got, want) {
		t.Error("potts_pb2.py is stale: run go generate ./sdk/protocol")
	}
}
