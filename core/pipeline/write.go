package pipeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/potts/potts/sdk/protocol"
)

// YAML returns the pipeline as a file with every default written out. Its paths
// are absolute, so it runs again from any folder. Each step needs its Info.
func (p *Pipeline) YAML() ([]byte, error) {
	root := newMapping(0)
	root.set("version", 1)
	root.setIf(p.Data != "", "data", p.Data)
	root.set("seed", p.Seed)
	root.setIf(p.OwnSplitSeed != nil, "split_seed", p.SplitSeed())
	root.setIf(p.Resplit.Folds > 0, "folds", p.Resplit.Folds)
	root.setIf(p.Resplit.Folds > 0, "fold", p.Resplit.Fold)
	root.setIf(p.Resplit.Tuning, "tuning", true)
	root.setIf(len(p.Plugins) > 0, "plugins", p.Plugins)
	root.setIf(p.Refit, "refit", true)
	root.setIf(p.Effort != protocol.Effort_EFFORT_NORMAL, "effort", Efforts[p.Effort])
	scoring := newMapping(yaml.FlowStyle)
	scoring.set("cell", max(p.Score.Cell, 1))
	scoring.setIf(p.Score.FalsePositives != nil, "false_positives", p.Score.FalsePositives)
	root.nest("score", scoring)

	for _, section := range Sections {
		parent := root
		steps := p.OfKind(section.Kind)
		if section.Named && len(steps) > 0 {
			parent = newMapping(0)
			root.nest(section.Key, parent)
		}
		for _, s := range steps {
			stage, err := s.mapping()
			if err != nil {
				return nil, fmt.Errorf("options of %s: %w", s.Name, err)
			}
			parent.nest(s.Name, stage)
		}
	}
	branches := newMapping(0)
	for _, branch := range p.Branches {
		changes, err := p.changesTo(branch.Pipeline)
		if err != nil {
			return nil, err
		}
		branches.nest(branch.Name, changes)
	}
	if len(p.Branches) > 0 {
		root.nest("branches", branches)
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(root.node)
	return text.Bytes(), err
}

// changesTo returns the overrides that turn the pipeline into another.
func (p *Pipeline) changesTo(other *Pipeline) (mapping, error) {
	changes, mine, theirs := newMapping(0), Pipeline{Steps: p.withLearner()}, Pipeline{Steps: other.withLearner()}
	for _, s := range mine.Steps {
		changes.setIf(theirs.Step(s.Name) == nil, s.Path(), nil)
	}
	for _, s := range theirs.Steps {
		stage, err := s.mapping()
		if err != nil {
			return changes, fmt.Errorf("options of %s: %w", s.Name, err)
		}
		if !sameStep(s, mine.Step(s.Name)) {
			changes.nest(s.Path(), stage)
		}
	}
	return changes, nil
}

func (s *Step) mapping() (mapping, error) {
	m := newMapping(yaml.FlowStyle)
	m.set("use", s.Use)
	if len(s.In) == 1 {
		m.set("in", s.In[0])
	}
	m.setIf(len(s.In) > 1, "in", s.In)
	m.setIf(s.Start != "", "start", s.Start)
	m.setIf(s.Folds > 0, "folds", s.Folds)
	m.setIf(s.Optional, "optional", true)

	var options map[string]json.RawMessage
	if err := json.Unmarshal([]byte(s.Options), &options); err != nil {
		return m, err
	}
	for _, option := range s.Info.GetOptions() {
		if err := s.writeOption(m, option, options[option.Name]); err != nil {
			return m, err
		}
	}
	params := newMapping(yaml.FlowStyle)
	for _, declared := range s.Info.GetParameters() {
		if param, ok := s.Params[declared.Name]; ok {
			params.nest(declared.Name, param.mapping())
		}
	}
	if len(s.Params) > 0 {
		m.nest("params", params)
	}
	return m, nil
}

func (s *Step) writeOption(m mapping, option *protocol.Option, text json.RawMessage) error {
	// Fit gives back a zero for an option that was never set, which the option's bounds may forbid.
	unset := option.DefaultJson == "" && !option.Required && !option.Auto && slices.Contains([]string{"0", `""`, "false"}, string(text))
	switch paths := s.files[option.Name]; {
	case option.Type == protocol.Option_TYPE_FILE && len(paths) == 1:
		m.set(option.Name, paths[0])
	case option.Type == protocol.Option_TYPE_FILE:
		m.setIf(len(paths) > 0, option.Name, paths)
	case len(text) > 0 && !unset:
		var value any
		if err := yaml.Unmarshal(text, &value); err != nil {
			return err
		}
		m.set(option.Name, value)
	}
	return nil
}

func (p Param) mapping() mapping {
	m, key := newMapping(yaml.FlowStyle), "init"
	if p.Fixed {
		key = "fixed"
	}
	switch len(p.Start) {
	case 0:
		m.setIf(p.Fixed, key, true)
	case 1:
		m.set(key, p.Start[0])
	default:
		m.set(key, p.Start)
	}
	m.setIf(p.Min != nil, "min", p.Min)
	m.setIf(p.Max != nil, "max", p.Max)
	return m
}

// A mapping keeps its keys in the order in which they were set.
type mapping struct{ node *yaml.Node }

func newMapping(style yaml.Style) mapping {
	return mapping{&yaml.Node{Kind: yaml.MappingNode, Style: style}}
}

func (m mapping) nest(key string, value mapping) {
	m.node.Content = append(m.node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, value.node)
}

// set takes numbers, strings, and lists of them, which always encode.
func (m mapping) set(key string, value any) {
	var node yaml.Node
	_ = node.Encode(value)
	if node.Kind == yaml.SequenceNode {
		node.Style = yaml.FlowStyle
	}
	m.nest(key, mapping{&node})
}

func (m mapping) setIf(wanted bool, key string, value any) {
	if wanted {
		m.set(key, value)
	}
}
