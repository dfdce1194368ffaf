package sdk

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/schema"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// bound is a stage's struct with the parameters of one call. It implements instance.
type bound[T any] struct {
	*definition[T]
	self       *T
	classes    int
	parameters []*protocol.Values
	files      schema.Files // as the host sent them

	// Backward uses these again for each example, whose result is sent before the next begins.
	into    Gradient[T]
	windows []*protocol.Values // one for each parameter
	size    int                // of all parameters together
}

func (b *bound[T]) value() reflect.Value { return reflect.ValueOf(b.self).Elem() }

func (b *bound[T]) traits(setup Setup) Traits {
	var traits Traits
	if describer, ok := as[Describer](b.self); ok {
		setup.Classes, setup.bounds = b.classes, map[string]*protocol.Values{}
		for i, parameter := range b.schema.Parameters {
			setup.bounds[parameter.Name] = b.parameters[i]
		}
		traits = describer.Traits(setup)
	}
	if b.complete != nil {
		b.complete(&traits)
	}
	return traits
}

func (b *bound[T]) fit(c *Call, data *Data) (*protocol.Fitted, error) {
	fitter, ok := as[Fitter](b.self)
	if !ok {
		return nil, errors.New("it has no Fit")
	}
	if err := c.host.timed(func() error { return fitter.Fit(c, data) }); err != nil {
		return nil, err
	}
	if err := b.checkNothingIsLost(); err != nil {
		return nil, err
	}
	state, err := b.schema.GetState(b.value())
	if err != nil {
		return nil, err
	}
	codec := c.host.codec()
	fitted := &protocol.Fitted{State: wire.Send(codec, state)}
	for i := range b.schema.Parameters {
		fitted.Parameters = append(fitted.Parameters, &protocol.Values{Values: b.schema.Parameter(b.value(), i)})
	}
	for i, option := range b.schema.Options {
		if files := b.schema.OptionFiles(b.value(), i); !slices.EqualFunc(files, b.files[option.Name], bytes.Equal) {
			fitted.Blobs = append(fitted.Blobs, codec.SendBlob(option.Name, files))
		}
	}
	fitted.OptionsJson, err = b.schema.GetOptions(b.value())
	return fitted, errors.Join(err, codec.Err)
}

// checkNothingIsLost refuses a Fit whose findings the stage would silently run without.
func (b *bound[T]) checkNothingIsLost() error {
	if is[Preparer, T]() {
		return nil // it may fill its unexported fields again
	}
	for field, value := range b.value().Fields() {
		if !field.IsExported() && !value.IsZero() {
			return fmt.Errorf("its Fit set the field %s, which is not saved: export it and tag it `state:\"\"`", field.Name)
		}
	}
	return nil
}

func (b *bound[T]) forward(c *Call, e *wire.Example) (result wire.Result, err error) {
	err = c.host.timed(func() error {
		result.Output, err = b.definition.forward(b.self, c, e)
		return err
	})
	return result, err
}

func (b *bound[T]) backward(c *Call, e *wire.Example, wanted []bool) (wire.Result, error) {
	if b.definition.backward == nil {
		return wire.Result{}, errors.New("it has no Backward")
	}
	if b.into.Parameters == nil {
		b.prepareBackward()
	}
	// The twin's lists are windows on the gradient that is sent, so only single numbers are copied.
	gradient := Make[float64](c, b.size)
	rest := gradient
	for i, parameter := range b.parameters {
		n := len(parameter.Values)
		b.windows[i].Values, rest = rest[:n:n], rest[n:]
	}
	into := &b.into
	*into.Parameters, into.Inputs, into.Terms = *new(T), into.Inputs[:0], into.Terms[:0]
	twin := reflect.ValueOf(into.Parameters).Elem()
	if err := b.schema.SetParameters(twin, b.windows); err != nil {
		return wire.Result{}, err
	}
	err := c.host.timed(func() error {
		for i, in := range e.Inputs {
			into.Inputs = append(into.Inputs, raster.Field{Lattice: in.Lattice, Channels: in.Channels})
			if i < len(wanted) && wanted[i] {
				into.Inputs[i] = c.NewField(in.Lattice, in.Channels)
			}
		}
		for _, term := range e.Terms {
			into.Terms = append(into.Terms, c.newGradient(term))
		}
		c.bounds = b.parameters
		return b.definition.backward(b.self, c, e, *into)
	})
	for i, window := range b.windows {
		copy(window.Values, b.schema.Parameter(twin, i))
	}
	return wire.Result{ParameterGradient: gradient, InputGradients: into.Inputs, TermGradients: into.Terms}, err
}

func (b *bound[T]) prepareBackward() {
	b.into.Parameters = new(T)
	for _, parameter := range b.parameters {
		b.size, b.windows = b.size+len(parameter.Values), append(b.windows, new(protocol.Values))
	}
}
