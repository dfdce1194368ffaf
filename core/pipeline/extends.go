package pipeline

import (
	"slices"
	"strings"

	"github.com/potts/potts/internal/yamlfile"
)

// extendsKey names the pipeline that a file's other keys change.
const extendsKey = "extends"

// mostExtended is how many files can extend each other in a chain. A longer one is taken for a circle.
const mostExtended = 16

// extended returns the pipeline that the source extends, with the source's changes. depth counts the files that led here.
func (s *Source) extended(depth int) (*Source, error) {
	name := s.Root.Get(extendsKey)
	switch {
	case name == nil:
		return s, nil
	case s.IsExperiment():
		return nil, name.Errorf("an experiment names its pipeline with base, not %s", extendsKey)
	case depth == mostExtended:
		return nil, name.Errorf("this pipeline extends itself, or more than %d others", mostExtended)
	}
	parent, err := openNamed(name)
	if err != nil {
		return nil, err
	}
	parent, err = parent.extended(depth + 1)
	if err != nil {
		return nil, err
	}
	parent.Name = s.Name
	changes := Overrides(s.Root, extendsKey)
	changed, err := parent.With(changes...)
	if err == nil && slices.ContainsFunc(changes, writesBranch) {
		changed.overridden = nil // its author has seen to the branches, so they may change what the file sets
	}
	return changed, err
}

// writesBranch reports whether an override gives all the branches, one of them, or a part of one.
func writesBranch(o Override) bool {
	return strings.HasPrefix(o.Path.Text+".", "branches.") && !o.Value.Absent()
}

// openNamed reads the pipeline that another file names.
func openNamed(name *yamlfile.Node) (*Source, error) {
	path, err := name.Path()
	if err != nil {
		return nil, err
	}
	s, err := open(name.Text, path)
	if err != nil {
		return nil, name.Errorf("%w", err)
	}
	if s.IsExperiment() {
		return nil, name.Errorf("%s is an experiment, and this must be a pipeline", name.Text)
	}
	return s, nil
}
