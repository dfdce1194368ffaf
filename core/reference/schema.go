package reference

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol"
)

type (
	schema     = jsonschema.Schema
	properties = map[string]*schema
)

// Schema returns a JSON Schema for pipeline and experiment files that use these
// stages. It is in draft 7, which editors support best.
func Schema(infos []*protocol.StageInfo) *jsonschema.Schema {
	text := &schema{Type: "string"}
	root := closed(properties{
		"version":    {Const: new(any(1)), Description: "The version of the file format."},
		"data":       {Type: "string", Description: "A dataset file or a folder, relative to this file."},
		"seed":       {Type: "integer", Minimum: new(0.0), Description: "Decides every random choice of training."},
		"split_seed": {Type: "integer", Minimum: new(0.0), Description: "Decides automatic splits and folds."},
		"folds":      {Type: "integer", Minimum: new(2.0), Description: "Cross-validate over so many folds of all labelled images."},
		"fold":       {Type: "integer", Minimum: new(1.0), Description: "Run only this one of the folds."},
		"tuning":     {Type: "boolean", Description: "Drop the test images, and score on the validation images without training on them."},
		"plugins":    oneOrMore(text, "More folders to find plugins in."),
		"refit":      {Type: "boolean", Description: "Train the final model on all labelled images."},
		"effort":     {Type: "string", Enum: []any{"quick", "normal", "thorough"}, Description: "How much work training does."},
		"branches": {
			Type: "object", AdditionalProperties: &schema{Type: "object"},
			Description: "Cheaper variants, each with its overrides as PATH: VALUE. The best that does as well in a short trial is trained.",
		},
		"output": {Type: "string", Description: "The classifier whose labels are the result."},
		"score": closed(properties{
			"cell":            {Type: "integer", Minimum: new(1.0), Description: "The side of the cells in which detections are counted."},
			"false_positives": {Type: "number", Minimum: new(0.0), Description: "Threshold the classifier to give this many an image."},
		}),
	})
	for _, section := range pipeline.Sections {
		root.Properties[section.Key] = stageSchema(section.Kind, ofKind(infos, section.Kind))
		if section.Named {
			root.Properties[section.Key] = &schema{Type: "object", AdditionalProperties: root.Properties[section.Key]}
		}
	}
	extension := &schema{Type: "object", Properties: properties{
		"extends": {Type: "string", Description: "The pipeline that the other keys change: a file or a shipped name."},
	}}
	return &schema{
		Schema: "http://json-schema.org/draft-07/schema#", Title: "potts pipeline or experiment",
		If:   &schema{AnyOf: []*schema{{Required: []string{"base"}}, {Required: []string{"rows"}}}},
		Then: experimentSchema(),
		Else: &schema{If: &schema{Required: []string{"extends"}}, Then: extension, Else: root},
	}
}

func experimentSchema() *schema {
	each := func(value *schema, doc string) *schema {
		return &schema{Type: "object", AdditionalProperties: value, Description: doc}
	}
	return &schema{Type: "object", Required: []string{"base"}, Properties: properties{
		"base":      {Type: "string", Description: "The pipeline that the rows change: a file or a shipped name."},
		"note":      {Type: "string", Description: "Printed below the table."},
		"rows":      each(&schema{Types: []string{"object", "null"}}, "Each row's name, and its overrides as PATH: VALUE."),
		"matrix":    each(&schema{Type: "array", MinItems: new(1)}, "Paths, and the values that every row is run with."),
		"baseline":  {Type: "string", Description: "The row that the others' differences are from."},
		"metric":    {Type: "string", Description: "The figure whose differences are shown, and that a search chooses by."},
		"search":    each(&schema{Type: "array", MinItems: new(1)}, "Paths, and the values among which validation images choose."),
		"published": each(each(&schema{Type: "number"}, ""), "For each row, figures to print beside the measured ones."),
	}}
}

// closed is an object with no other keys.
func closed(keys properties) *schema {
	return &schema{Type: "object", Properties: keys, AdditionalProperties: &schema{Not: &schema{}}}
}

func oneOrMore(item *schema, doc string) *schema {
	return &schema{Description: doc, AnyOf: []*schema{item.CloneSchemas(), {Type: "array", Items: item.CloneSchemas()}}}
}

// stageSchema allows a stage's bare name, or an object whose keys depend on its use.
func stageSchema(kind protocol.Kind, infos []*protocol.StageInfo) *schema {
	names := &schema{Type: "string"}
	object := &schema{Type: "object", Required: []string{"use"}}
	for _, info := range infos {
		names.AnyOf = append(names.AnyOf, &schema{Const: new(any(info.Name)), Description: Summary(info)})
		object.AllOf = append(object.AllOf, &schema{
			If:   &schema{Required: []string{"use"}, Properties: properties{"use": {Const: new(any(info.Name))}}},
			Then: keysOf(kind, info),
		})
	}
	object.Properties = properties{"use": names.CloneSchemas()}
	return &schema{AnyOf: []*schema{object, names}}
}

func keysOf(kind protocol.Kind, info *protocol.StageInfo) *schema {
	params := properties{}
	for _, p := range info.Parameters {
		params[p.Name] = parameterSchema(p)
	}
	host := properties{
		"use":      {Description: oneLine(info.Doc)},
		"in":       oneOrMore(&schema{Type: "string"}, "The features or classifiers that it reads; the image if left out."),
		"start":    {Type: "string", Description: "The classifier whose labels it starts from."},
		"folds":    {Type: "integer", Minimum: new(2.0), Description: "Later stages learn from its outputs on this many folds."},
		"params":   closed(params),
		"optional": {Type: "boolean", Description: "Keep it only if it pays on held-out pixels."},
	}
	s := closed(properties{})
	for _, key := range pipeline.HostKeys(kind) {
		s.Properties[key] = host[key]
	}
	for _, o := range info.Options {
		s.Properties[o.Name] = optionSchema(o)
		if o.Required {
			s.Required = append(s.Required, o.Name)
		}
	}
	return s
}

func optionSchema(o *protocol.Option) *schema {
	s := &schema{Type: "string", Minimum: o.Min, Maximum: o.Max}
	switch o.Type {
	case protocol.Option_TYPE_BOOL:
		s.Type = "boolean"
	case protocol.Option_TYPE_INT:
		s.Type = "integer"
	case protocol.Option_TYPE_FLOAT:
		s.Type = "number"
	}
	for _, choice := range o.Choices {
		var value any = choice
		if s.Type != "string" {
			_ = json.Unmarshal([]byte(choice), &value) // a choice that is no number stays text, and matches nothing
		}
		s.Enum = append(s.Enum, value)
	}
	if o.List {
		s = oneOrMore(s, "")
	}
	if o.Auto {
		s = &schema{AnyOf: []*schema{s, {Const: new(any("auto"))}}}
	}
	s.Description = o.Doc
	if json.Valid([]byte(o.DefaultJson)) {
		s.Default = json.RawMessage(o.DefaultJson)
	}
	return s
}

func parameterSchema(p *protocol.Parameter) *schema {
	number := func() *schema { return &schema{Type: "number", Minimum: p.Min, Maximum: p.Max} }
	values := func() []*schema {
		if p.List {
			return oneOrMore(number(), "").AnyOf
		}
		return []*schema{number()}
	}
	return &schema{Description: p.Doc, AnyOf: append(values(), closed(properties{
		"init": {AnyOf: values()}, "min": number(), "max": number(),
		"fixed": {AnyOf: slices.Insert(values(), 0, &schema{Type: "boolean"})},
	}))}
}
