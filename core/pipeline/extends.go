package pipeline

import "github.com/potts/potts/internal/yamlfile"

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
	changed, err := parent.With(Overrides(s.Root, extendsKey)...)
	if err == nil && s.Root.Get("branches") != nil {
		changed.overridden = nil // a file's own branches are meant to change what it sets
	}
	return changed, err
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
