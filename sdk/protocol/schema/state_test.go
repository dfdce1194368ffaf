package schema

import (
	"bytes"
	"reflect"
	"testing"
)

type layer struct {
	Weights, Empty, Absent []float32
	Sizes                  []int
	Short, Long            []byte
}

type network struct {
	Layers []layer              `state:""`
	First  *layer               `state:""`
	Named  map[string][]float32 `state:""`
}

func sample() *network {
	n := &network{Layers: []layer{{Weights: []float32{1, -2.5}, Empty: []float32{}}, {Sizes: []int{3}, Short: []byte{5}, Long: bytes.Repeat([]byte{6}, longBytes)}}, Named: map[string][]float32{"a": {4}}}
	n.First = &n.Layers[0]
	return n
}

func TestStateSurvivesAndItsSourceIsUntouched(t *testing.T) {
	s, err := Of(reflect.TypeFor[network]())
	if err != nil {
		t.Fatal(err)
	}
	source, copied := sample(), &network{}
	content, err := s.GetState(reflect.ValueOf(source).Elem())
	if err == nil {
		err = s.SetState(reflect.ValueOf(copied).Elem(), content)
	}
	if err != nil || !reflect.DeepEqual(copied, sample()) || !reflect.DeepEqual(source, sample()) {
		t.Errorf("%v: the copy is %+v, and the source %+v", err, copied, source)
	}

	var changed struct {
		Layers []struct {
			Weights, Empty, Absent, Sizes []int
			Short, Long                   []byte
		} `state:""`
		First *layer               `state:""`
		Named map[string][]float32 `state:""`
	}
	s, err = Of(reflect.TypeOf(changed))
	if err != nil || s.SetState(reflect.ValueOf(&changed).Elem(), content) == nil {
		t.Errorf("state was read into fields of another type (%v)", err)
	}
}

// A model file can hold any bytes as a stage's state.
func FuzzState(f *testing.F) {
	s, err := Of(reflect.TypeFor[network]())
	if err != nil {
		f.Fatal(err)
	}
	short := sample()
	short.Layers[1].Long = nil
	for _, n := range []*network{sample(), short, {}} {
		content, err := s.GetState(reflect.ValueOf(n).Elem())
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		read := reflect.ValueOf(&network{}).Elem()
		if s.SetState(read, content) != nil {
			return
		}
		again, err := s.GetState(read)
		if err == nil {
			err = s.SetState(reflect.ValueOf(&network{}).Elem(), again)
		}
		if err != nil {
			t.Errorf("what was accepted cannot be saved and read again: %v", err)
		}
	})
}
