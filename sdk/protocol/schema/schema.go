// Package schema reads a stage's options, parameters and state from the fields
// and tags of its struct, so that each is declared once. Package sdk documents the tags.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/potts/potts/sdk/protocol"
)

// A Schema describes one struct type.
type Schema struct {
	Options    []*protocol.Option
	Parameters []*protocol.Parameter

	// Each holds indices of the struct's fields.
	options, parameters, state []int
}

// Of reads the schema of a struct type.
func Of(t reflect.Type) (*Schema, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s is not a struct", t)
	}
	s := &Schema{}
	for i := range t.NumField() {
		if err := s.add(t.Field(i), i); err != nil {
			return nil, fmt.Errorf("field %s of %s: %w", t.Field(i).Name, t, err)
		}
	}
	return s, nil
}

func (s *Schema) add(field reflect.StructField, index int) error {
	_, learned := field.Tag.Lookup("learn")
	_, kept := field.Tag.Lookup("state")
	switch {
	case !field.IsExported() && field.Tag != "":
		return fmt.Errorf("it has tags, so its name must start with a capital")
	case !field.IsExported():
	case kept:
		s.state = append(s.state, index)
	case learned:
		parameter, err := parameterOf(field)
		s.Parameters, s.parameters = append(s.Parameters, parameter), append(s.parameters, index)
		return err
	default:
		option, err := optionOf(field)
		s.Options, s.options = append(s.Options, option), append(s.options, index)
		return err
	}
	return nil
}

var wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// snakeCase turns MaxDepth into max_depth.
func snakeCase(name string) string {
	return strings.ToLower(wordBreak.ReplaceAllString(name, "${1}_$2"))
}

func parameterOf(field reflect.StructField) (*protocol.Parameter, error) {
	p := &protocol.Parameter{Name: snakeCase(field.Name), Doc: field.Tag.Get("doc"), List: field.Type == reflect.TypeFor[[]float64]()}
	if !p.List && field.Type != reflect.TypeFor[float64]() {
		return nil, fmt.Errorf("a learned field must be a float64 or []float64")
	}
	for _, setting := range strings.FieldsFunc(field.Tag.Get("learn"), func(r rune) bool { return r == ',' || r == ' ' }) {
		key, text, _ := strings.Cut(setting, "=")
		number, err := strconv.ParseFloat(text, 64)
		switch {
		case setting == "prior":
			p.Prior = true
		case setting == "log":
			p.Log = true
		case key == "init" && err == nil:
			p.Init = number
		case key == "min" && err == nil:
			p.Min = &number
		case key == "max" && err == nil:
			p.Max = &number
		default:
			return nil, fmt.Errorf("its learn tag has %q; use init=N, min=N, max=N, prior or log", setting)
		}
	}
	if p.Min != nil && p.Init < *p.Min && !p.List || p.Max != nil && p.Init > *p.Max && !p.List {
		return nil, fmt.Errorf("its init, %g, is outside its bounds", p.Init)
	}
	return p, nil
}

var optionTypes = map[string]protocol.Option_Type{
	"bool": protocol.Option_TYPE_BOOL, "int": protocol.Option_TYPE_INT, "float64": protocol.Option_TYPE_FLOAT,
	"string": protocol.Option_TYPE_STRING, "sdk.File": protocol.Option_TYPE_FILE, "sdk.Folder": protocol.Option_TYPE_FOLDER,
}

// reserved are the keys of a pipeline's stage that the host reads itself.
var reserved = map[string]bool{"use": true, "in": true, "params": true, "start": true, "folds": true}

func optionOf(field reflect.StructField) (*protocol.Option, error) {
	o := &protocol.Option{Name: snakeCase(field.Name), Doc: field.Tag.Get("doc")}
	var element string
	element, o.List = strings.CutPrefix(field.Type.String(), "[]")
	if inner, ok := strings.CutPrefix(field.Type.String(), "sdk.Auto["); ok {
		element, o.Auto = strings.TrimSuffix(inner, "]"), true
	}
	o.Type = optionTypes[element]
	if o.Type == protocol.Option_TYPE_UNSPECIFIED {
		return nil, fmt.Errorf("an option must be a bool, int, float64, string, sdk.File or sdk.Folder, a slice of one, or an sdk.Auto")
	}
	if reserved[o.Name] {
		return nil, fmt.Errorf("pipelines use the key %q for the host; rename the option", o.Name)
	}
	for key, bound := range map[string]**float64{"min": &o.Min, "max": &o.Max} {
		if text, ok := field.Tag.Lookup(key); ok {
			number, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return nil, fmt.Errorf("its %s tag is not a number", key)
			}
			*bound = &number
		}
	}
	if choices, ok := field.Tag.Lookup("choices"); ok {
		o.Choices = strings.Split(choices, ",")
	}
	_, o.Required = field.Tag.Lookup("required")
	text := field.Tag.Get("default")
	if o.Auto && text != "" && text != "auto" {
		return nil, errors.New("the default of an sdk.Auto is auto; remove its default tag")
	}
	o.Auto = o.Auto || text == "auto" && o.Type != protocol.Option_TYPE_STRING
	if o.Auto || text == "" {
		return o, nil
	}
	o.DefaultJson = defaultJSON(o, text)
	if err := json.Unmarshal([]byte(o.DefaultJson), reflect.New(field.Type).Interface()); err != nil {
		return nil, fmt.Errorf("its default, %q, is not a %s", text, field.Type)
	}
	return o, nil
}

// defaultJSON turns a tag such as "16,32" into JSON.
func defaultJSON(o *protocol.Option, text string) string {
	items := []string{text}
	if o.List {
		items = strings.Split(text, ",")
	}
	for i, item := range items {
		if o.Type == protocol.Option_TYPE_STRING {
			items[i] = strconv.Quote(item)
		}
	}
	if o.List {
		return "[" + strings.Join(items, ",") + "]"
	}
	return items[0]
}
