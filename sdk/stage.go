package sdk

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/schema"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A Stage is a named implementation of one of the five kinds, ready to [Serve].
type Stage struct {
	definition   runner
	doc          string
	stateVersion uint32
}

// Doc returns the stage with its documentation, whose first sentence is its summary.
func (s Stage) Doc(text string) Stage {
	s.doc = text
	return s
}

// StateVersion returns the stage with a version for its state. Raise it when
// saved state changes its meaning, so that the host refuses older models.
func (s Stage) StateVersion(version uint32) Stage {
	s.stateVersion = version
	return s
}

// A runner is a [definition] whose struct may be of any type.
type runner interface {
	describe() (*protocol.StageInfo, error)
	// load returns the stage as the host configured it. state is nil before Fit.
	load(m *protocol.Stage, files schema.Files, state []byte) (instance, error)
	// forget drops what load has kept under the keys.
	forget(keys []uint64)
}

// An instance is a stage with its options, state and parameters.
type instance interface {
	traits(setup Setup) Traits
	fit(c *Call, data *Data) (*protocol.Fitted, error)
	forward(c *Call, e *wire.Example) (wire.Result, error)
	backward(c *Call, e *wire.Example, wanted []bool) (wire.Result, error)
}

// A definition binds the struct T to the protocol.
type definition[T any] struct {
	kind     protocol.Kind
	name     string
	forward  func(self *T, c *Call, e *wire.Example) (wire.Value, error)
	backward func(self *T, c *Call, e *wire.Example, into Gradient[T]) error
	// complete fills in the traits that follow from how the stage was made.
	complete func(*Traits)

	reflected sync.Once // describe sets the next two
	schema    *schema.Schema
	badSchema error

	mu     sync.Mutex
	loaded []*loaded[T] // the most recently added last
}

// loaded is a prepared struct, which calls copy and give their parameters.
type loaded[T any] struct {
	key  uint64
	self func() (*T, error)
}

// keptInstances covers a stage that a pipeline uses often, each use with its folds.
const keptInstances = 64

func as[I, T any](self *T) (I, bool) {
	implementation, ok := any(self).(I)
	return implementation, ok
}

func is[I, T any]() bool {
	_, ok := as[I](new(T))
	return ok
}

func (d *definition[T]) describe() (*protocol.StageInfo, error) {
	d.reflected.Do(func() { d.schema, d.badSchema = schema.Of(reflect.TypeFor[T]()) })
	if d.badSchema != nil {
		return nil, d.badSchema
	}
	info := &protocol.StageInfo{
		Kind: d.kind, Name: d.name, Options: d.schema.Options, Parameters: d.schema.Parameters,
		Fits: is[Fitter, T](), Backward: d.backward != nil, Selects: is[Selector, T](),
	}
	// A mistyped optional method would otherwise be passed over without a word.
	for method, usable := range map[string]bool{
		"Fit": info.Fits, "Backward": info.Backward, "Select": info.Selects, "Traits": is[Describer, T](), "Prepare": is[Preparer, T](),
	} {
		if _, declared := reflect.TypeFor[*T]().MethodByName(method); declared && !usable {
			return nil, fmt.Errorf("the %s method of stage %s does not have the signature that package sdk gives for its kind", method, d.name)
		}
	}
	defaults := &bound[T]{definition: d, self: new(T), classes: 2, parameters: schema.Start(d.schema.Parameters)}
	if err := d.schema.SetOptions(defaults.value(), ""); err != nil {
		return nil, err
	}
	info.Traits = defaults.traits(Setup{}).message()
	return info, nil
}

func (d *definition[T]) load(m *protocol.Stage, files schema.Files, state []byte) (instance, error) {
	prepared, err := d.find(m, files, state).self()
	if err != nil {
		return nil, err
	}
	b := &bound[T]{definition: d, self: new(*prepared), classes: len(m.Classes), parameters: m.Parameters, files: files}
	return b, d.schema.SetParameters(b.value(), m.Parameters)
}

func (d *definition[T]) find(m *protocol.Stage, files schema.Files, state []byte) *loaded[T] {
	fresh := &loaded[T]{m.Key, sync.OnceValues(func() (*T, error) { return d.prepare(m.OptionsJson, files, state) })}
	if state == nil {
		return fresh // Fit may write to its slices, so it cannot share them
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, known := range d.loaded {
		if known.key == m.Key {
			return known
		}
	}
	d.loaded = append(d.loaded[max(0, len(d.loaded)-keptInstances):], fresh)
	return fresh
}

func (d *definition[T]) forget(keys []uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.loaded = slices.DeleteFunc(d.loaded, func(known *loaded[T]) bool { return slices.Contains(keys, known.key) })
}

func (d *definition[T]) prepare(options string, files schema.Files, state []byte) (*T, error) {
	self := new(T)
	value := reflect.ValueOf(self).Elem()
	if err := d.schema.SetOptions(value, options); err != nil {
		return nil, err
	}
	d.schema.SetFiles(value, files)
	if len(state) > 0 {
		if err := d.schema.SetState(value, state); err != nil {
			return nil, fmt.Errorf("it cannot read its saved state (%w); train the model again, or use the plugin that trained it", err)
		}
	}
	if preparer, ok := as[Preparer](self); ok {
		return self, preparer.Prepare()
	}
	return self, nil
}
