// Package reference turns stages' own descriptions into documentation: text for
// a terminal, the Markdown of docs/stages.md, and a JSON Schema for editors.
package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/protocol"
)

// Summary is the first sentence of a stage's documentation.
func Summary(info *protocol.StageInfo) string {
	words := strings.Fields(info.Doc)
	for i, word := range words {
		if strings.HasSuffix(word, ".") && !slices.Contains([]string{"e.g.", "i.e.", "al.", "eq.", "vs."}, word) {
			return strings.Join(words[:i+1], " ")
		}
	}
	return oneLine(info.Doc)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func paragraphs(text string) []string {
	var found []string
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		paragraph = oneLine(paragraph)
		if paragraph != "" {
			found = append(found, paragraph)
		}
	}
	return found
}

// ofKind returns the stages of one kind, by name.
func ofKind(infos []*protocol.StageInfo, kind protocol.Kind) []*protocol.StageInfo {
	found := slices.DeleteFunc(slices.Clone(infos), func(info *protocol.StageInfo) bool { return info.Kind != kind })
	slices.SortStableFunc(found, func(a, b *protocol.StageInfo) int { return strings.Compare(a.Name, b.Name) })
	return found
}

// facts says in a few sentences how a stage fits with others, under its default options.
func facts(info *protocol.StageInfo) string {
	var sentences []string
	say := func(when bool, format string, args ...any) {
		if when {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	t := info.Traits
	var forms []string
	for _, form := range t.GetAccepts() {
		forms = append(forms, pipeline.FormNames[form])
	}
	say(t.GetNoInputs(), "Reads no input.")
	say(t.GetMaxInputs() == 1, "Reads one input.")
	say(t.GetMaxInputs() > 1, "Reads at most %d inputs.", t.GetMaxInputs())
	say(t.GetForm() != protocol.Form_FORM_UNSPECIFIED, "Gives %s.", pipeline.FormNames[t.GetForm()])
	say(len(forms) > 0, "Takes %s.", strings.Join(forms, ", "))
	say(len(t.GetNeeds()) > 0, "Needs %s.", inWords(t.GetNeeds()))
	say(len(t.GetOffers()) > 0, "Offers %s.", inWords(t.GetOffers()))
	say(info.Fits, "Is fitted to the data.")
	say(info.Backward, "Passes gradients back.")
	return strings.Join(sentences, " ")
}

func inWords(properties []string) string {
	var words []string
	for _, property := range properties {
		words = append(words, sdk.Property(property).Words())
	}
	return strings.Join(words, ", ")
}

var typeNames = map[protocol.Option_Type]string{
	protocol.Option_TYPE_BOOL: "true or false", protocol.Option_TYPE_INT: "integer", protocol.Option_TYPE_FLOAT: "number",
	protocol.Option_TYPE_STRING: "text", protocol.Option_TYPE_FILE: "file", protocol.Option_TYPE_FOLDER: "folder",
}

func optionTable(info *protocol.StageInfo) table.Table {
	t := table.Table{Header: []string{"Option", "Default", "Values", "Meaning"}, Labels: 4}
	for _, o := range info.Options {
		values, fallback := typeNames[o.Type]+bounds(o.Min, o.Max), strings.NewReplacer(`"`, "", ",", ", ").Replace(o.DefaultJson)
		if len(o.Choices) > 0 {
			values = strings.Join(o.Choices, ", ")
		}
		if o.List {
			values = "list: " + values
		}
		switch {
		case o.Required:
			fallback = "required"
		case o.Auto:
			fallback = "auto"
		case fallback == "" && o.Type == protocol.Option_TYPE_BOOL:
			fallback = "false"
		case fallback == "":
			fallback = "none"
		}
		t.Add(o.Name, fallback, values, oneLine(o.Doc))
	}
	return t
}

func parameterTable(info *protocol.StageInfo) table.Table {
	t := table.Table{Header: []string{"Parameter", "Start", "Values", "Meaning"}, Labels: 4}
	for _, p := range info.Parameters {
		start, values := fmt.Sprint(p.Init), "number"+bounds(p.Min, p.Max)
		if p.List {
			start, values = "fitted", "list: "+values
		}
		t.Add(p.Name, start, values, oneLine(p.Doc))
	}
	return t
}

func bounds(low, high *float64) string {
	switch {
	case low != nil && high != nil:
		return fmt.Sprintf(", %.9g to %.9g", *low, *high)
	case low != nil:
		return fmt.Sprintf(" ≥ %.9g", *low)
	case high != nil:
		return fmt.Sprintf(" ≤ %.9g", *high)
	}
	return ""
}
