package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/potts/potts/sdk/protocol"
)

// SetOptions fills the options of the struct v from a JSON object. Those that it
// leaves out take their defaults, and parameters their starting values.
func (s *Schema) SetOptions(v reflect.Value, object string) error {
	given := map[string]json.RawMessage{}
	if object != "" {
		if err := json.Unmarshal([]byte(object), &given); err != nil {
			return fmt.Errorf("options: %w", err)
		}
	}
	for i, option := range s.Options {
		text, ok := given[option.Name]
		delete(given, option.Name)
		if !ok {
			text = json.RawMessage(option.DefaultJson)
		}
		if len(text) == 0 {
			continue
		}
		if err := json.Unmarshal(text, v.Field(s.options[i]).Addr().Interface()); err != nil {
			return fmt.Errorf("option %s: %w", option.Name, err)
		}
	}
	for name := range given {
		return fmt.Errorf("it has no option %q", name)
	}
	for i, parameter := range s.Parameters {
		if !parameter.List {
			v.Field(s.parameters[i]).SetFloat(parameter.Init)
		}
	}
	return nil
}

// GetOptions returns the options of the struct v as a JSON object, without its files.
func (s *Schema) GetOptions(v reflect.Value) (string, error) {
	object := map[string]json.RawMessage{}
	for i, option := range s.Options {
		field := v.Field(s.options[i])
		if option.Type == protocol.Option_TYPE_FILE || field.IsZero() && (option.Auto || field.Kind() == reflect.Slice) {
			continue
		}
		text, err := json.Marshal(field.Interface())
		if err != nil {
			return "", fmt.Errorf("option %s: %w", option.Name, err)
		}
		object[option.Name] = text
	}
	text, err := json.Marshal(object)
	return string(text), err
}

// Start returns parameters' declared bounds and starting values. A list starts empty.
func Start(parameters []*protocol.Parameter) []*protocol.Values {
	start := make([]*protocol.Values, len(parameters))
	for i, p := range parameters {
		start[i] = &protocol.Values{Min: p.Min, Max: p.Max}
		if !p.List {
			start[i].Values = []float64{p.Init}
		}
	}
	return start
}

// Parameter returns the values of the struct's i-th parameter, sharing its memory.
func (s *Schema) Parameter(v reflect.Value, i int) []float64 {
	field := v.Field(s.parameters[i])
	if !s.Parameters[i].List {
		return unsafe.Slice((*float64)(field.Addr().UnsafePointer()), 1)
	}
	values, _ := reflect.TypeAssert[[]float64](field)
	return values
}

// SetParameters gives the struct v the values. Lists share their memory.
func (s *Schema) SetParameters(v reflect.Value, parameters []*protocol.Values) error {
	if len(parameters) != len(s.Parameters) {
		return fmt.Errorf("it has %d parameters, but was given %d", len(s.Parameters), len(parameters))
	}
	for i, given := range parameters {
		switch field := v.Field(s.parameters[i]); {
		case s.Parameters[i].List:
			field.Set(reflect.ValueOf(&given.Values).Elem()) // through its address, which needs no copy on the heap
		case len(given.Values) == 1:
			field.SetFloat(given.Values[0])
		default:
			return fmt.Errorf("parameter %s is one number, but was given %d", s.Parameters[i].Name, len(given.Values))
		}
	}
	return nil
}
