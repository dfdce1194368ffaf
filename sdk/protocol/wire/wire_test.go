package wire

import (
	"errors"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// The generated messages are the truth here: what they encode must come back through this package unchanged.

var memory = make([]byte, 1<<20)

// fill gives random values to about four fields in five of a message, whatever potts.proto says that it has.
func fill(r *rand.Rand, m protoreflect.Message) {
	switch known := m.Interface().(type) {
	case *protocol.Array:
		if r.IntN(8) > 0 {
			known.Offset, known.Length = 8*r.Uint64N(1<<16), 1+r.Uint64N(1000)
		}
		return
	case *protocol.Example:
		known.Frame = &protocol.Frame{} // always sent
	case *protocol.Value:
		known.Term = &protocol.Term{} // an empty one never is
	case *protocol.Spacing:
		defer func() { known.X++ }() // nor is this
	}
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case r.IntN(5) == 0:
		case field.IsList():
			for range r.IntN(4) {
				fill(r, m.Mutable(field).List().AppendMutable().Message())
			}
		case field.Message() != nil:
			fill(r, m.Mutable(field).Message())
		default:
			m.Set(field, scalar(r, field.Kind()))
		}
	}
}

func scalar(r *rand.Rand, kind protoreflect.Kind) protoreflect.Value {
	return protoreflect.ValueOf(map[protoreflect.Kind]any{
		protoreflect.BoolKind:   true,
		protoreflect.EnumKind:   protoreflect.EnumNumber(r.IntN(8)),
		protoreflect.Int32Kind:  int32(r.Uint32()) >> r.IntN(32),
		protoreflect.Uint64Kind: r.Uint64(),
		protoreflect.DoubleKind: float64(r.IntN(3)) * r.NormFloat64(),
		protoreflect.StringKind: strings.Repeat("é", r.IntN(100)),
	}[kind])
}

// disguised encodes a message as another language might: with its fields in reverse, and some from a later version.
func disguised(t *testing.T, m proto.Message) []byte {
	plain, err := proto.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	runs := map[protowire.Number][]byte{
		15:   protowire.AppendString(protowire.AppendTag(nil, 15, protowire.BytesType), "new"),
		16:   protowire.AppendFixed32(protowire.AppendTag(nil, 16, protowire.Fixed32Type), 7),
		1000: protowire.AppendVarint(protowire.AppendTag(nil, 1000, protowire.VarintType), 1<<40),
	}
	for len(plain) > 0 {
		number, _, length := protowire.ConsumeField(plain)
		runs[number], plain = append(runs[number], plain[:length]...), plain[length:]
	}
	var encoded []byte
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(runs))) {
		encoded = append(encoded, runs[number]...)
	}
	return encoded
}

func wantSame(t *testing.T, c *Codec, want proto.Message, encoded []byte) {
	t.Helper()
	got := want.ProtoReflect().New().Interface()
	if err := errors.Join(c.Err, proto.Unmarshal(encoded, got)); err != nil || !proto.Equal(got, want) {
		t.Fatalf("sent %v\ngot %v (%v)", want, got, err)
	}
}

func TestExamplesAgreeWithTheGeneratedCode(t *testing.T) {
	var (
		r       = rand.New(rand.NewPCG(1, 2))
		c       = &Codec{Memory: memory}
		reused  Example // so nothing of one example may show in the next
		sent    []*protocol.Example
		encoded [][]byte
	)
	for range 200 {
		m := &protocol.Example{}
		fill(r, m.ProtoReflect())
		sent, encoded = append(sent, m), append(encoded, disguised(t, m))
		c.ReceiveExample(encoded[len(encoded)-1], &reused)
		wantSame(t, c, m, c.SendExamples([]Example{reused})[0])
	}
	for i, again := range c.SendExamples(c.ReceiveExamples(encoded)) {
		wantSame(t, c, sent[i], again)
	}
}

func TestResultsAgreeWithTheGeneratedCode(t *testing.T) {
	r, c := rand.New(rand.NewPCG(3, 4)), &Codec{Memory: memory}
	for range 200 {
		m, result := &protocol.Result{}, Result{}
		fill(r, m.ProtoReflect())
		c.ReceiveResult(disguised(t, m), raster.Frame{}, &result)
		wantSame(t, c, m, c.SendResult(&result, 1))
	}
}

// A round trip would not notice two members that had changed places.
func TestMembersHaveTheNamesOfTheirFields(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		m, e := &protocol.Example{}, Example{}
		fill(r, m.ProtoReflect())
		(&Codec{Memory: memory}).ReceiveExample(disguised(t, m), &e)
		compare(t, reflect.ValueOf(m), reflect.ValueOf(e))
		if g := e.Graph; g != nil && g.Frame != e.Frame || len(e.Inputs) > 0 && e.Inputs[0].Frame != e.Frame {
			t.Fatal("a value lacks its example's frame")
		}
	}
}

func compare(t *testing.T, generated, ours reflect.Value) {
	generated, ours = reflect.Indirect(generated), reflect.Indirect(ours)
	if !generated.IsValid() {
		return
	}
	switch generated.Kind() {
	case reflect.Slice:
		for i := range generated.Len() {
			compare(t, generated.Index(i), ours.Index(i))
		}
	case reflect.Struct:
		if handle, ok := reflect.TypeAssert[*protocol.Array](generated.Addr()); ok {
			if int(handle.Length) != ours.Len() {
				t.Fatalf("an array of %d has %d elements", handle.Length, ours.Len())
			}
			return
		}
		for field, value := range generated.Fields() {
			if field.IsExported() {
				compare(t, value, ours.FieldByName(field.Name))
			}
		}
	default:
		if !generated.Convert(ours.Type()).Equal(ours) {
			t.Fatalf("%v became %v", generated, ours)
		}
	}
}

func TestAnExampleIsDecodedWithoutGarbage(t *testing.T) {
	c, e := &Codec{Memory: memory}, Example{Name: "a.png", Inputs: make([]raster.Field, 2), Graph: &energy.Graph{Nodes: 1}}
	e.Gradient.Term = &energy.Term{}
	encoded := c.SendExamples([]Example{e})[0]
	if n := testing.AllocsPerRun(10, func() { c.ReceiveExample(encoded, &e) }); n > 0 {
		t.Errorf("it takes %v allocations", n)
	}
}

func FuzzResult(f *testing.F) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 20 {
		m := &protocol.Result{}
		fill(r, m.ProtoReflect())
		encoded, _ := proto.Marshal(m)
		f.Add(encoded)
		f.Add(encoded[:len(encoded)/2])
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		c, result := &Codec{Memory: memory}, Result{}
		c.ReceiveResult(encoded, raster.Frame{}, &result)
		if c.Err != nil {
			return
		}
		if err := proto.Unmarshal(c.SendResult(&result, 1), &protocol.Result{}); err != nil {
			t.Errorf("what was accepted cannot be passed on: %v", err)
		}
	})
}

// Nothing of an example may show in the next one that is decoded into the same memory.
func FuzzExample(f *testing.F) {
	r := rand.New(rand.NewPCG(9, 10))
	draw := func() []byte {
		m := &protocol.Example{}
		fill(r, m.ProtoReflect())
		encoded, _ := proto.Marshal(m)
		return encoded
	}
	for range 20 {
		encoded := draw()
		f.Add(draw(), encoded)
		f.Add(draw(), encoded[:len(encoded)/2])
	}
	f.Fuzz(func(t *testing.T, earlier, encoded []byte) {
		c, both := &Codec{Memory: memory}, make([]Example, 2)
		(&Codec{Memory: memory}).ReceiveExample(earlier, &both[0])
		c.ReceiveExample(encoded, &both[0])
		c.ReceiveExample(encoded, &both[1])
		if c.Err != nil {
			return
		}
		if again := c.SendExamples(both); !slices.Equal(again[0], again[1]) {
			t.Errorf("got %+v after another example, and %+v alone", both[0], both[1])
		}
	})
}
