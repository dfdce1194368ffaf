package potts_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/potts/potts/"

// A rule forbids the packages below one path to import those below others.
type rule struct {
	from     string
	to       []string
	directly bool // what they reach through others is allowed
	why      string
}

// testsOnly are the packages that play the host's part in a plugin's tests, and so are exempt.
var testsOnly = []string{module + "sdk/sdktest", module + "plugins/internal/stagetest"}

// layers are the engine's packages from the bottom up. None imports one that comes after it.
var layers = []string{
	"core/feed/", "core/imageio/", "core/dataset/", "core/intensity/", "core/reader/", "core/plan/", "core/exec/",
	"core/infer/", "core/train/", "core/predict/", "core/run/", "core/experiment/", "core/paint/", "core/bridge/", "cmd/",
}

func layerRules() (all []rule) {
	for i, layer := range layers[:len(layers)-1] {
		var above []string
		for _, higher := range layers[i+1:] {
			above = append(above, module+higher)
		}
		all = append(all, rule{layer, above, false, "data passes one way"})
	}
	return all
}

var guessing = []string{module + "core/dataset/discover/"}

var rules = append(layerRules(), []rule{
	{"core/predict/", guessing, false, "prediction guesses nothing about folders"},
	{"core/train/", guessing, false, "the engine guesses nothing about folders"},
	{"core/feed/", []string{module + "internal/", module + "core/cache/", module + "core/pipeline/"}, false, "every plugin's tests link it"},
	{"core/plan/", []string{"os/", module + "core/host/", module + "core/imageio/", module + "core/dataset/"}, true, "a plan is pure"},
	{"core/exec/", []string{module + "core/score/", module + "core/learn/"}, true, "running stages knows nothing of labels"},
	{"core/", []string{module + "plugins/"}, false, "the host links no stage"},
	{"cmd/potts/", []string{module + "plugins/"}, false, "the host links no stage"},
	{"cmd/potts-temporal/", []string{module + "plugins/"}, false, "the host links no stage"},
	{"sdk/", []string{module + "core/", module + "plugins/", module + "internal/"}, false, "the SDK stands alone"},
	{"plugins/", []string{module + "core/"}, false, "stages know nothing of the host"},
	{"cmd/potts-plugin-", []string{module + "core/", module + "sdk/sdktest/"}, false, "a plugin carries neither the host nor the tests"},
	{"plugins/", []string{module + "internal/"}, true, "bundled stages get nothing that others cannot have"},
	{"cmd/potts-plugin-", []string{module + "internal/"}, true, "bundled stages get nothing that others cannot have"},
	{"examples/", []string{module + "internal/", module + "core/", module + "plugins/"}, true, "examples are third-party code"},
	{"cmd/potts/", []string{"go.temporal.io/"}, false, "only potts-temporal links Temporal"},
	{"cmd/potts-plugin-", []string{"go.temporal.io/"}, false, "only potts-temporal links Temporal"},
}...)

func TestImportRules(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}|{{join .CgoFiles " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	applied := map[string]bool{}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		if fields[3] != "" {
			t.Errorf("%s uses cgo", fields[0])
		}
		for _, r := range rules {
			if !strings.HasPrefix(fields[0]+"/", module+r.from) || slices.Contains(testsOnly, fields[0]) {
				continue
			}
			applied[r.from] = true
			imports := fields[2]
			if r.directly {
				imports = fields[1]
			}
			for imported := range strings.FieldsSeq(imports) {
				for _, forbidden := range r.to {
					if strings.HasPrefix(imported+"/", forbidden) {
						t.Errorf("%s imports %s, but %s", fields[0], imported, r.why)
					}
				}
			}
		}
	}
	for _, r := range rules {
		if !applied[r.from] {
			t.Errorf("no package is below %s", r.from)
		}
	}
}
