// Package scaffold writes a new plugin: one of the examples under another name,
// in a folder of its own with a copy of its language's SDK, so that it works without a checkout.
package scaffold

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/potts/potts"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/protocol"
)

// examples name the stage that each kind of plugin starts from.
var examples = map[protocol.Kind]string{
	protocol.Kind_KIND_FEATURES: "chroma", protocol.Kind_KIND_CLASSIFIER: "centroid", protocol.Kind_KIND_GRAPH: "bricks",
	protocol.Kind_KIND_POTENTIAL: "soft", protocol.Kind_KIND_SOLVER: "greedy",
}

// A Plugin is a plugin to be written, with one stage of the same name.
type Plugin struct {
	Name   string
	Kind   protocol.Kind
	Python bool // or else it is in Go
}

var validName = regexp.MustCompile(`^[a-z]([a-z0-9_-]{0,48}[a-z0-9])?$`)

// New checks a name, a kind and a language as a user typed them.
func New(name, kind, language string) (Plugin, error) {
	language = strings.ToLower(language)
	if languages := []string{"go", "python"}; !slices.Contains(languages, language) {
		return Plugin{}, fmt.Errorf("there is no SDK for %q; %s", language, suggest.Hint(language, languages))
	}
	if language == "python" && runtime.GOOS == "windows" {
		return Plugin{}, errors.New("plugins in Python run on Linux and macOS only; use Go, or WSL")
	}
	if !validName.MatchString(name) {
		return Plugin{}, fmt.Errorf("%q cannot name a stage: use a lower-case word such as soft or edge-aware, which also names the new folder", name)
	}
	var words []string
	for k := range examples {
		if k.Word() == kind {
			return Plugin{name, k, language == "python"}, nil
		}
		words = append(words, k.Word())
	}
	return Plugin{}, fmt.Errorf("there is no kind %q; %s", kind, suggest.Hint(kind, words))
}

// Program is the name that the plugin's executable must have.
func (p Plugin) Program() string { return "potts-plugin-" + p.Name }

// Write makes the folder, whole or not at all. It must not exist yet.
func (p Plugin) Write(folder string) error {
	if _, err := os.Lstat(folder); err == nil {
		return fmt.Errorf("%s already exists; choose another name, or move it away", folder)
	}
	files, err := p.files()
	if err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(folder), ".potts-"+rand.Text()+".tmp")
	err = p.writeAll(draft, files)
	if err == nil {
		err = os.Rename(draft, folder)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot write %s: %w", folder, err), os.RemoveAll(draft))
	}
	return nil
}

func (p Plugin) writeAll(folder string, files map[string][]byte) error {
	for name, content := range files {
		full := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(full), 0o777); err != nil {
			return err
		}
		mode := fs.FileMode(0o666)
		if name == p.Program() {
			mode = 0o777
		}
		if err := os.WriteFile(full, content, mode); err != nil {
			return err
		}
	}
	return nil
}

// files are the new folder's contents, by their paths with slashes.
func (p Plugin) files() (map[string][]byte, error) {
	files, err := p.sdkFiles()
	if err != nil {
		return nil, err
	}
	copied := map[string]string{"main.go": "main.go", "main_test.go": "main_test.go", "pipeline.yaml": "pipeline.yaml"}
	files[".gitignore"] = fmt.Appendf(nil, "/%[1]s\n/%[1]s.exe\n/runs/\n", p.Program())
	if p.Python {
		copied = map[string]string{"main.py": p.Program(), "pipeline.yaml": "pipeline.yaml"}
		files[".gitignore"] = []byte("__pycache__/\n/runs/\n")
	}
	old := examples[p.Kind]
	rename := strings.NewReplacer("potts-plugin-"+old, p.Program(), `"`+old+`"`, `"`+p.Name+`"`, "use: "+old, "use: "+p.Name)
	for from, to := range copied {
		text, err := potts.PluginExamples.ReadFile(path.Join("examples", "potts-plugin-"+old, from))
		if err != nil {
			return nil, err
		}
		files[to] = []byte(rename.Replace(string(text)))
	}
	return files, nil
}

// sdkFiles are the SDK of the plugin's language. A script finds a package that lies beside it.
func (p Plugin) sdkFiles() (map[string][]byte, error) {
	if !p.Python {
		return moduleFiles(p.Program())
	}
	files := map[string][]byte{}
	err := fs.WalkDir(potts.PythonSDK, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(file, "python/")], err = potts.PythonSDK.ReadFile(file)
		}
		return err
	})
	return files, err
}

// Instructions say where the stage's code is, and how to try it.
func (p Plugin) Instructions() string {
	program, source := p.Program(), "main.go"
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	prepare := "go build -o " + program + " ."
	if p.Python {
		source, prepare = program, "python3 -m pip install grpcio numpy protobuf"
		if p.Kind == protocol.Kind_KIND_POTENTIAL {
			prepare += " torch"
		}
	}
	return fmt.Sprintf("Wrote the %[1]s stage %[2]s in %[2]s/%[3]s. Next:\n\n  cd %[2]s\n  %[4]s\n  potts plugin test %[5]s\n  potts run pipeline.yaml\n",
		p.Kind.Word(), p.Name, source, prepare, program)
}

const (
	module    = "github.com/potts/potts"
	sdkFolder = "potts-sdk"
)

// sdkModules are the modules that the SDK imports, out of all that potts does.
var sdkModules = []string{
	"github.com/fatih/color", "github.com/fxamacker/cbor/v2", "github.com/golang/protobuf",
	"github.com/hashicorp/go-hclog", "github.com/hashicorp/go-plugin", "github.com/hashicorp/yamux",
	"github.com/mattn/go-colorable", "github.com/mattn/go-isatty", "github.com/oklog/run",
	"github.com/planetscale/vtprotobuf",
	"github.com/tphakala/simd", "github.com/x448/float16", "golang.org/x/net", "golang.org/x/sys", "golang.org/x/text",
	"gonum.org/v1/gonum", "google.golang.org/genproto/googleapis/rpc", "google.golang.org/grpc", "google.golang.org/protobuf",
}

// moduleFiles are a module that has no code yet, and the SDK in a folder of it.
func moduleFiles(name string) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(potts.PluginSDK, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(file, "_test.go") && !strings.Contains(file, "/testdata/") {
			files[path.Join(sdkFolder, file)], err = potts.PluginSDK.ReadFile(file)
		}
		return err
	})
	var language, requirements string
	for line := range bytes.Lines(files[sdkFolder+"/go.mod"]) {
		switch words := strings.Fields(string(line)); {
		case len(words) < 2:
		case words[0] == "go":
			language = words[1]
		case slices.Contains(sdkModules, words[0]):
			requirements += fmt.Sprintf("\t%s %s // indirect\n", words[0], words[1])
		}
	}
	const layout = "module %s\n\ngo %s\n\n%srequire (\n%s)\n"
	onSDK := fmt.Sprintf("require %[1]s v0.0.0\n\n// The SDK of the potts that wrote this module.\nreplace %[1]s => ./%[2]s\n\n", module, sdkFolder)
	files["go.mod"] = fmt.Appendf(nil, layout, name, language, onSDK, requirements)
	files[sdkFolder+"/go.mod"] = fmt.Appendf(nil, layout, module, language, "", requirements)
	files["go.sum"] = files[sdkFolder+"/go.sum"]
	return files, err
}
