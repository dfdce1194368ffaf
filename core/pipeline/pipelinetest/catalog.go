// Package pipelinetest gives tests a small catalog of made-up stages, so that they need no plugin.
package pipelinetest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/protocol"
)

// Valid is a pipeline of the catalog's stages.
const Valid = `version: 1
features:
  kernel: {use: square, in: edges}
  edges: {use: filter, cell: 16}
classifiers:
  site: {use: linear, in: kernel}
graph: {use: grid}
potentials:
  unary: {use: evidence, in: site}
  smooth: {use: ising}
solver: {use: icm, start: site}
learner: {use: descent}
score: {cell: 16}
`

// File writes a file in a fresh folder and returns its path.
func File(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Catalog has the made-up stages.
type Catalog struct{}

// Infos describes them all.
func (Catalog) Infos() []*protocol.StageInfo {
	const (
		features, classifier = protocol.Kind_KIND_FEATURES, protocol.Kind_KIND_CLASSIFIER
		potential, solver    = protocol.Kind_KIND_POTENTIAL, protocol.Kind_KIND_SOLVER
		nodes, edges         = protocol.Form_FORM_NODE_TABLE, protocol.Form_FORM_EDGE_WEIGHTS
	)
	pairwise := []protocol.Form{nodes, edges}
	return []*protocol.StageInfo{
		{Kind: features, Name: "filter", Doc: "Filters, e.g. by 2.5 pixels.\nIt is made up.", Options: []*protocol.Option{
			{Name: "cell", Type: protocol.Option_TYPE_INT, DefaultJson: "4", Min: new(1.0), Doc: "side of a cell"},
			{Name: "scales", Type: protocol.Option_TYPE_FLOAT, List: true, DefaultJson: "[1,2.5]"},
			{Name: "words", Type: protocol.Option_TYPE_INT, Auto: true},
			{Name: "border", Type: protocol.Option_TYPE_STRING, DefaultJson: `"mirror"`, Choices: []string{"mirror", "zero"}},
			{Name: "bank", Type: protocol.Option_TYPE_FILE},
			{Name: "signed", Type: protocol.Option_TYPE_BOOL},
		}},
		{Kind: features, Name: "square", Traits: &protocol.Traits{MaxInputs: 1}},
		{Kind: classifier, Name: "linear", Parameters: []*protocol.Parameter{{Name: "weights", List: true}}},
		{Kind: protocol.Kind_KIND_GRAPH, Name: "grid", Traits: &protocol.Traits{Offers: []string{"grid"}}},
		{Kind: potential, Name: "evidence", Traits: &protocol.Traits{Form: nodes}},
		{Kind: potential, Name: "dense", Traits: &protocol.Traits{Form: protocol.Form_FORM_KERNEL}},
		{
			Kind: potential, Name: "ising", Traits: &protocol.Traits{Form: edges, NoInputs: true, Needs: []string{"grid"}},
			Parameters: []*protocol.Parameter{{Name: "k", Init: 0.5, Min: new(0.0), Max: new(1.0)}},
		},
		{Kind: solver, Name: "icm", Traits: &protocol.Traits{Accepts: pairwise}},
		{Kind: solver, Name: "cut", Traits: &protocol.Traits{Accepts: pairwise, Needs: []string{"two-labels", "submodular"}}},
		{Kind: solver, Name: "field", Traits: &protocol.Traits{
			Accepts: append(pairwise, protocol.Form_FORM_KERNEL), Offers: []string{"node-marginals"},
		}},
		{Kind: protocol.Kind_KIND_LEARNER, Name: "descent"},
		{Kind: protocol.Kind_KIND_LEARNER, Name: "likelihood", Traits: &protocol.Traits{Needs: []string{"node-marginals"}}},
	}
}

// Info describes one.
func (c Catalog) Info(kind protocol.Kind, name string) (*protocol.StageInfo, error) {
	var names []string
	for _, info := range c.Infos() {
		if info.Kind == kind && info.Name == name {
			return info, nil
		} else if info.Kind == kind {
			names = append(names, info.Name)
		}
	}
	return nil, fmt.Errorf("there is no %s %q; %s", kind.Word(), name, suggest.Hint(name, names))
}
