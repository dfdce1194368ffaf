// Package pipelines holds the pipelines and experiments that ship inside the host.
package pipelines

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Names lists the shipped files, without their extension.
func Names() []string {
	entries, _ := files.ReadDir(".") // the root of an embedded tree always exists
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".yaml")
	}
	return names
}

// Text returns the shipped file of that name, if there is one.
func Text(name string) ([]byte, bool) {
	text, err := files.ReadFile(name + ".yaml")
	return text, err == nil
}
