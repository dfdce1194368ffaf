package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/potts/potts/core/result"
)

func TestOwnNetworksServeAsFeaturesAndStayInTheModel(t *testing.T) {
	usePython(t)
	for kind, modules := range map[string]string{"onnx": "['onnx', 'onnxruntime']", "torch": "['torch']"} {
		t.Run(kind, func(t *testing.T) {
			if exec.Command("python3", "-c", "from importlib.util import find_spec; assert all(map(find_spec, "+modules+"))").Run() != nil {
				t.Skip("Python lacks", modules)
			}
			const data = "synthetic:count=10,classes=2,width=157,height=115"
			weights, out := filepath.Join(t.TempDir(), "weights"), filepath.Join(t.TempDir(), "run")
			if output, err := exec.Command("python3", "testdata/networks.py", kind, weights).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			if output, err := potts(t, "run", "network.yaml", "--data", data, "--out", out,
				"--set", "features.mine.use="+kind, "--set", "features.mine.weights="+weights); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			run, err := result.Read(out)
			must(t, err)
			if got := run.Metrics.AverageAccuracy; got < 65 {
				t.Errorf("average accuracy is %.1f%%, where chance gives 50%%", got)
			}
			must(t, os.Remove(weights))
			if output, err := potts(t, "eval", filepath.Join(out, result.ModelFile), "--data", data, "--plugins", "."); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func TestAFileThatIsNoNetworkIsNotCalledASavedState(t *testing.T) {
	usePython(t)
	output, err := potts(t, "run", "network.yaml", "--data", "synthetic:count=4,classes=2,width=32,height=32",
		"--out", filepath.Join(t.TempDir(), "run"), "--set", "features.mine.weights=network.yaml")
	if err == nil || !strings.Contains(output, "it cannot be loaded") {
		t.Errorf("%v\n%s", err, output)
	}
}
