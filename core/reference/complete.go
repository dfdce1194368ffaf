package reference

import (
	"slices"
	"strings"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/protocol"
)

// Complete returns the ways to go on with a --set flag: to the end of the path's next part, or to a value.
func Complete(source *pipeline.Source, infos []*protocol.StageInfo, typed string) []string {
	var found []string
	for _, setting := range settings(source.Root, infos) {
		rest, ok := strings.CutPrefix(setting, typed)
		if end := strings.IndexAny(rest, ".="); end >= 0 && !strings.Contains(typed, "=") {
			rest = rest[:end+1]
		}
		if ok && rest != "" {
			found = append(found, typed+rest)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// settings lists each path as PATH=, or as PATH=VALUE where the values are few.
func settings(root *yamlfile.Node, infos []*protocol.StageInfo) []string {
	all := []string{"seed=", "split_seed=", "folds=", "refit=true", "refit=false", "score.cell=", "score.false_positives="}
	for _, effort := range pipeline.Efforts {
		all = append(all, "effort="+effort)
	}
	for _, name := range root.Get("classifiers").Keys() {
		all = append(all, "output="+name)
	}
	for _, section := range pipeline.Sections {
		stages := root.Get(section.Key)
		if !section.Named {
			all = append(all, stageSettings(section.Key, stages, ofKind(infos, section.Kind))...)
			continue
		}
		for _, name := range stages.Keys() {
			all = append(all, stageSettings(section.Key+"."+name, stages.Get(name), ofKind(infos, section.Kind))...)
		}
	}
	return all
}

func stageSettings(path string, stage *yamlfile.Node, choices []*protocol.StageInfo) []string {
	var all []string
	add := func(key string, values ...string) {
		all = append(all, path+"."+key+"=")
		for _, value := range values {
			all = append(all, path+"."+key+"="+value)
		}
	}
	if use := stage.Get("use"); use != nil {
		stage = use
	}
	for _, info := range choices {
		add("use", info.Name)
		if stage.Absent() || stage.Text != info.Name {
			continue
		}
		for _, key := range pipeline.HostKeys(info.Kind) {
			if key != "params" {
				add(key)
			}
		}
		for _, option := range info.Options {
			add(option.Name, option.Choices...)
			if option.Type == protocol.Option_TYPE_BOOL {
				add(option.Name, "true", "false")
			}
		}
		for _, parameter := range info.Parameters {
			add("params." + parameter.Name)
		}
	}
	return all
}
