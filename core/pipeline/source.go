package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/pipelines"
)

// A Source is a pipeline or an experiment as written, with overrides applied.
type Source struct {
	Name string // the file's, less its extension
	Root *yamlfile.Node

	added      []*yamlfile.Node // the names of the stages that overrides added
	overridden []string         // the paths that overrides set
	shared     []Override       // an experiment's overrides for each of its bases
	alsoMeant  []string         // what else an unknown top-level key could be a mistyping of

	// writtenSeed is the file's own seed, which decides the splits unless split_seed does. So an override of seed changes only training.
	writtenSeed *yamlfile.Node
	onlyRow     *Source // of the experiment that a pipeline with folds stands for
}

// experimentKeys are the keys that make a file an experiment. Its others override its base.
var experimentKeys = []string{"base", "rows", "matrix", "published", "note", "baseline", "metric", "search"}

const wholePipeline = "a pipeline, with keys such as features and classifiers"

// Load reads a shipped pipeline or a file, and applies the PATH=VALUE of each --set flag.
func Load(spec string, sets []string) (*Source, error) {
	s, err := open(spec, spec)
	if err != nil {
		return nil, err
	}
	return s.completed(sets)
}

// Parse is [Load] for a text, whose paths start at the working folder.
func Parse(name string, text []byte, sets []string) (*Source, error) {
	root, err := yamlfile.Parse(name, text)
	if err != nil {
		return nil, err
	}
	if root.Kind != yamlfile.Map {
		return nil, root.Expected(wholePipeline)
	}
	return (&Source{Name: name, Root: root}).completed(sets)
}

// completed adds what the source extends, and then the flags.
func (s *Source) completed(sets []string) (*Source, error) {
	s, err := s.extended(0)
	if err != nil {
		return nil, err
	}
	s.writtenSeed = s.Root.Get("seed")
	var own []Override
	if s.IsExperiment() {
		s.shared = Overrides(s.Root, experimentKeys...)
	}
	for _, set := range sets {
		o, err := parseSet(set)
		if err != nil {
			return nil, err
		}
		if first, _, _ := strings.Cut(o.Path.Text, "."); s.IsExperiment() && !slices.Contains(experimentKeys, first) {
			s.shared = append(s.shared, o)
		} else {
			own = append(own, o)
		}
	}
	s, err = s.With(own...)
	if err == nil && !s.IsExperiment() && s.AllFolds() > 0 {
		return s.asExperiment(), nil
	}
	return s, err
}

// open reads the shipped file of that name if there is one, and else the file at path.
func open(name, path string) (*Source, error) {
	var root *yamlfile.Node
	var err error
	if text, ok := pipelines.Text(name); ok {
		root, err = yamlfile.Parse(name+".yaml", text)
	} else if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder, not a pipeline; give data with --data", path)
	} else {
		root, err = yamlfile.Read(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is neither a file nor a shipped pipeline; %s", path, suggest.Hint(name, pipelines.Names()))
	case err != nil:
		return nil, err
	case root.Kind != yamlfile.Map:
		return nil, root.Expected(wholePipeline)
	case root.Get("images") != nil && root.Get("masks") != nil:
		return nil, root.Errorf("this is a dataset, not a pipeline; give it with --data")
	}
	return &Source{Name: strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), Root: root}, nil
}

// IsExperiment reports whether the file is an experiment rather than one pipeline.
func (s *Source) IsExperiment() bool { return s.Root.Get("base") != nil || s.Root.Get("rows") != nil }

// Base loads the pipeline that an experiment names, with the overrides that all its rows share.
func (s *Source) Base(name *yamlfile.Node) (*Source, error) {
	if s.onlyRow != nil {
		return s.onlyRow, nil
	}
	base, err := openNamed(name)
	if err == nil {
		base, err = base.extended(0)
	}
	if err != nil {
		return nil, err
	}
	base.alsoMeant, base.writtenSeed = experimentKeys, cmp.Or(s.writtenSeed, base.Root.Get("seed"))
	return base.With(s.shared...)
}

// PluginFolders returns the folders that the file names; for an experiment, also those of its
// bases and rows. It passes over mistakes, which resolving reports.
func (s *Source) PluginFolders() []string {
	var folders []string
	holders := []*yamlfile.Node{s.Root}
	if rows := s.Root.Get("rows"); rows != nil {
		for _, row := range rows.Pairs {
			holders = append(holders, row.Value)
		}
	}
	for _, holder := range holders {
		for _, item := range holder.Get("plugins").List() {
			if folder, err := folderOf(item); err == nil {
				folders = append(folders, folder)
			}
		}
		if name := holder.Get("base"); name != nil {
			if base, err := s.Base(name); err == nil {
				folders = append(folders, base.PluginFolders()...)
			}
		}
	}
	return distinct(folders)
}

func absolute(n *yamlfile.Node) (string, error) {
	path, err := n.Path()
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func folderOf(n *yamlfile.Node) (string, error) {
	path, err := absolute(n)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", n.Errorf("there is no folder %s", path)
	}
	return path, nil
}

// distinct keeps the first of each value.
func distinct(values []string) []string {
	var kept []string
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
