package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts"
	"github.com/potts/potts/internal/testenv"
)

// shell runs commands as a user would, who has potts on the path and no network.
func shell(t *testing.T, folder, script string) string {
	t.Helper()
	testenv.SkipOnWindows(t, "the commands are for a POSIX shell, and name programs without .exe")
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), "PATH="+testenv.Binaries(t)+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"POTTS_CACHE_DIR="+t.TempDir(), "POTTS_PLUGIN_PATH=", "GOPROXY=off", "GOFLAGS=-ldflags=-w -vet=off -buildvcs=false")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

// tutorial is the script that following docs/plugins.md amounts to.
func tutorial(t *testing.T) (script string) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "plugins.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```(sh|go)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if block[1] == "sh" {
			script += block[2]
			continue
		}
		if lines := strings.Count(block[2], "\n"); lines > 30 {
			t.Errorf("the tutorial's potential has %d lines", lines)
		}
		script += "cat > main.go <<'END'\n" + block[2] + "END\n"
	}
	return script
}

const tinyData = " --data synthetic:count=6,width=96,height=64"

// All are written at one path in turn, so that the SDK is compiled once.
func TestNewPluginsWorkOutsideTheCheckout(t *testing.T) {
	folder := t.TempDir()
	t.Run("tutorial", func(t *testing.T) {
		output := shell(t, folder, tutorial(t))
		resolved, err := os.ReadFile(filepath.Join(folder, "soft", "trained", "pipeline.yaml"))
		if err != nil || !strings.Contains(string(resolved), "limit: 0.5") || strings.Count(output, "average accuracy") != 3 {
			t.Errorf("%v\n%s\n%s", err, resolved, output)
		}
	})
	t.Run("a model says which stage it lacks", func(t *testing.T) {
		output := shell(t, filepath.Join(folder, "soft"), "! potts eval trained/model.potts --data synthetic:count=10")
		if !strings.Contains(output, `no potential stage is named "soft"`) || !strings.Contains(output, "--plugins") {
			t.Error(output)
		}
	})
	t.Run("every learner trains it", func(t *testing.T) {
		for _, learner := range []string{"pseudolikelihood", "likelihood", "perceptron", "search"} {
			output := shell(t, filepath.Join(folder, "soft"), "potts run pipeline.yaml --set solver='{use: bp}' --set learner='{use: "+learner+"}'"+tinyData)
			if !strings.Contains(output, "global accuracy") {
				t.Errorf("%s: %s", learner, output)
			}
		}
	})
	for _, kind := range []string{"features", "classifier", "graph", "potential", "solver"} {
		t.Run(kind, func(t *testing.T) {
			output := shell(t, folder, "rm -rf soft; potts plugin new soft --kind "+kind+
				"; cd soft; go build -o potts-plugin-soft .; go test .; potts plugin test potts-plugin-soft; potts run pipeline.yaml"+tinyData)
			if !strings.Contains(output, kind+" soft\n  ok") || !strings.Contains(output, "global accuracy") {
				t.Error(output)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	folder := t.TempDir()
	shell(t, folder, "mkdir taken; echo precious > taken/main.go; printf '#!/bin/sh\\necho oops\\n' > broken; chmod +x broken")
	for command, want := range map[string]string{
		"new taken":               "already exists",
		"new ../up":               "cannot name a stage",
		"new ising":               `already has a potential stage named "ising"`,
		"new mine --kind solvers": `did you mean "solver"?`,
		"test taken":              "is not a file",
		"test broken":             "| oops",
	} {
		if output := shell(t, folder, "! potts plugin "+command); !strings.Contains(output, want) {
			t.Errorf("%s: want %q in %s", command, want, output)
		}
	}
	if left := shell(t, folder, "ls -A . taken; cat taken/main.go"); left != ".:\nbroken\ntaken\n\ntaken:\nmain.go\nprecious\n" {
		t.Errorf("the folder changed:\n%s", left)
	}
}

func TestTheCopyOfTheSDKIsComplete(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}} {{$.ImportPath}}{{end}}", "./sdk/...")
	list.Dir = testenv.Root()
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(output)) {
		from, pkg, _ := strings.Cut(strings.TrimSpace(line), " ")
		if from != module && !slices.Contains(sdkModules, from) {
			t.Errorf("sdkModules lacks %s", from)
		}
		if _, err := potts.PluginSDK.ReadDir(strings.TrimPrefix(pkg, module+"/")); from == module && err != nil {
			t.Errorf("source.go does not embed %s", pkg)
		}
	}
}
