package potts_test

import (
	"os/exec"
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

var rules = []rule{
	{"core/", []string{module + "plugins/"}, false, "the host links no stage"},
	{"cmd/potts/", []string{module + "plugins/"}, false, "the host links no stage"},
	{"cmd/potts-temporal/", []string{module + "plugins/"}, false, "the host links no stage"},
	{"sdk/", []string{module + "core/", module + "plugins/"}, false, "the SDK stands alone"},
	{"plugins/", []string{module + "core/"}, false, "stages know nothing of the host"},
	{"cmd/potts-plugin-", []string{module + "core/", module + "sdk/sdktest/"}, false, "a plugin carries neither the host nor the tests"},
	{"plugins/", []string{module + "internal/"}, true, "bundled stages get nothing that others cannot have"},
	{"cmd/potts-plugin-", []string{module + "internal/"}, true, "bundled stages get nothing that others cannot have"},
	{"examples/", []string{module + "internal/", module + "core/", module + "plugins/"}, true, "examples are third-party code"},
	{"cmd/potts/", []string{"go.temporal.io/"}, false, "only potts-temporal links Temporal"},
	{"cmd/potts-plugin-", []string{"go.temporal.io/"}, false, "only potts-temporal links Temporal"},
}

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
			if !strings.HasPrefix(fields[0]+"/", module+r.from) {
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
