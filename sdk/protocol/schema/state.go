package schema

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/fxamacker/cbor/v2"

	"github.com/potts/potts/sdk/protocol/arena"
)

// saved is a stage's state as CBOR holds it. Equal states give equal bytes.
type saved struct {
	Fields map[string]cbor.RawMessage
	// Floats has the bytes of each []float32, by its path, in place of the list in
	// Fields. They are most of a model, and CBOR would decode them one at a time.
	Floats map[string][]byte
}

// GetState encodes the state fields of the struct v.
func (s *Schema) GetState(v reflect.Value) ([]byte, error) {
	encoder, err := cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode()
	if err != nil {
		return nil, err
	}
	state, taken := saved{map[string]cbor.RawMessage{}, map[string][]byte{}}, map[*[]float32][]float32{}
	for path, list := range s.floatLists(v) {
		if _, seen := taken[list]; !seen {
			taken[list], *list = *list, nil
		}
		if values := taken[list]; values != nil {
			state.Floats[path] = arena.Bytes(values)
		}
	}
	defer func() {
		for list, values := range taken {
			*list = values
		}
	}()
	for _, index := range s.state {
		state.Fields[v.Type().Field(index).Name], err = encoder.Marshal(v.Field(index).Interface())
		if err != nil {
			return nil, fmt.Errorf("cannot save its state: %w", err)
		}
	}
	return encoder.Marshal(state)
}

// SetState is the reverse of GetState. It refuses state that has other fields
// than the struct's, which would otherwise be dropped or left zero.
func (s *Schema) SetState(v reflect.Value, content []byte) error {
	decoder, err := cbor.DecOptions{
		MaxArrayElements: max(len(content), 16), MaxMapPairs: max(len(content), 16), MaxNestedLevels: 256,
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
	}.DecMode()
	if err != nil {
		return err
	}
	var state saved
	if err := decoder.Unmarshal(content, &state); err != nil {
		return err
	}
	if len(state.Fields) != len(s.state) {
		return fmt.Errorf("it has %d fields, and the stage %d", len(state.Fields), len(s.state))
	}
	for _, index := range s.state {
		name := v.Type().Field(index).Name
		if err := decoder.Unmarshal(state.Fields[name], v.Field(index).Addr().Interface()); err != nil {
			return fmt.Errorf("field %s: %w", name, err)
		}
	}
	lists := s.floatLists(v)
	for path, raw := range state.Floats {
		if lists[path] == nil || len(raw)%4 != 0 {
			return fmt.Errorf("field %s is no longer a list of float32", path)
		}
		*lists[path] = slices.Clip(arena.View[float32](raw, len(raw)/4))
	}
	return nil
}

// floatLists finds every []float32 in the state's structs, pointers and slices.
func (s *Schema) floatLists(v reflect.Value) map[string]*[]float32 {
	lists := map[string]*[]float32{}
	for _, index := range s.state {
		findFloats(lists, v.Type().Field(index).Name, v.Field(index))
	}
	return lists
}

func findFloats(lists map[string]*[]float32, path string, v reflect.Value) {
	if list, ok := reflect.TypeAssert[*[]float32](v.Addr()); ok {
		lists[path] = list
		return
	}
	if _, ownFormat := reflect.TypeAssert[encoding.BinaryMarshaler](v.Addr()); ownFormat {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			findFloats(lists, path, v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Tag.Get("cbor")+field.Tag.Get("json") != "-" {
				findFloats(lists, path+"."+field.Name, v.Field(i))
			}
		}
	case reflect.Slice:
		if !mayHoldLists(v.Type().Elem()) {
			return
		}
		for i := range v.Len() {
			findFloats(lists, path+"."+strconv.Itoa(i), v.Index(i))
		}
	default:
	}
}

// mayHoldLists spares a walk through long slices of numbers, or of flat structs.
func mayHoldLists(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer
	}
	for i := range t.NumField() {
		if mayHoldLists(t.Field(i).Type) {
			return true
		}
	}
	return false
}
