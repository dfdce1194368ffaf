package schema

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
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
	// Bytes has each long []byte in the same way, as it would be copied several times within Fields.
	Bytes map[string][]byte
}

// longBytes is the length from which a []byte is worth its path.
const longBytes = 4096

// GetState encodes the state fields of the struct v.
func (s *Schema) GetState(v reflect.Value) ([]byte, error) {
	encoder, err := cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode()
	if err != nil {
		return nil, err
	}
	floats, putBackFloats := takeOut(listsOf[float32](s, v), 0)
	defer putBackFloats()
	long, putBackBytes := takeOut(listsOf[byte](s, v), longBytes)
	defer putBackBytes()
	state := saved{map[string]cbor.RawMessage{}, floats, long}
	for _, index := range s.state {
		state.Fields[v.Type().Field(index).Name], err = encoder.Marshal(v.Field(index).Interface())
		if err != nil {
			return nil, fmt.Errorf("cannot save its state: %w", err)
		}
	}
	return state.encode()
}

// encode writes one list at a time into a buffer that is large enough. Marshal would hold several copies of them all.
func (s saved) encode() ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, s.mostBytes()))
	e := cbor.NewEncoder(content)
	err := errors.Join(e.StartIndefiniteMap(), encodeMap(e, "Fields", s.Fields), encodeMap(e, "Floats", s.Floats), encodeMap(e, "Bytes", s.Bytes), e.EndIndefinite())
	return content.Bytes(), err
}

// encodeMap writes a field of [saved], unless it is empty.
func encodeMap[T any](e *cbor.Encoder, field string, entries map[string]T) error {
	if len(entries) == 0 {
		return nil
	}
	err := errors.Join(e.Encode(field), e.StartIndefiniteMap())
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		err = errors.Join(err, e.Encode(key), e.Encode(entries[key]))
	}
	return errors.Join(err, e.EndIndefinite())
}

// mostBytes is at least the length of the encoded state.
func (s saved) mostBytes() int {
	const heads = 32 // of one entry
	size := 3 * heads
	for name, field := range s.Fields {
		size += heads + len(name) + len(field)
	}
	for _, lists := range []map[string][]byte{s.Floats, s.Bytes} {
		for path, list := range lists {
			size += heads + len(path) + len(list)
		}
	}
	return size
}

// takeOut returns the memory of the lists that have at least some length, and makes them nil until putBack is called.
func takeOut[T any](lists map[string]*[]T, least int) (contents map[string][]byte, putBack func()) {
	contents, taken := map[string][]byte{}, map[*[]T][]T{}
	for path, list := range lists {
		if *list != nil && len(*list) >= least {
			taken[list], *list = *list, nil
		}
		if values, ok := taken[list]; ok { // two paths may lead to one list
			contents[path] = arena.Bytes(values)
		}
	}
	return contents, func() {
		for list, values := range taken {
			*list = values
		}
	}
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
	return cmp.Or(fill[float32](s, v, state.Floats), fill[byte](s, v, state.Bytes))
}

// fill is the reverse of takeOut.
func fill[T any](s *Schema, v reflect.Value, contents map[string][]byte) error {
	if len(contents) == 0 {
		return nil
	}
	lists, size := listsOf[T](s, v), arena.SizeOf[T]()
	for path, raw := range contents {
		if lists[path] == nil || len(raw)%size != 0 {
			return fmt.Errorf("field %s is no longer a list of %v", path, reflect.TypeFor[T]())
		}
		*lists[path] = slices.Clip(arena.View[T](raw, len(raw)/size))
	}
	return nil
}

// listsOf finds every []T in the state's structs, pointers and slices.
func listsOf[T any](s *Schema, v reflect.Value) map[string]*[]T {
	lists := map[string]*[]T{}
	for _, index := range s.state {
		findLists(lists, v.Type().Field(index).Name, v.Field(index))
	}
	return lists
}

func findLists[T any](lists map[string]*[]T, path string, v reflect.Value) {
	if list, ok := reflect.TypeAssert[*[]T](v.Addr()); ok {
		lists[path] = list
		return
	}
	if _, ownFormat := reflect.TypeAssert[encoding.BinaryMarshaler](v.Addr()); ownFormat {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			findLists(lists, path, v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Tag.Get("cbor")+field.Tag.Get("json") != "-" {
				findLists(lists, path+"."+field.Name, v.Field(i))
			}
		}
	case reflect.Slice:
		if !mayHoldLists(v.Type().Elem()) {
			return
		}
		for i := range v.Len() {
			findLists(lists, path+"."+strconv.Itoa(i), v.Index(i))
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
