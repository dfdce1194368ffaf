package sdk

import "encoding/json"

// Auto is an option that is either a value or `auto`, which is its default. Fit
// derives it from the data if the user has not set it, so that 0 can mean 0.
//
//	Dropout sdk.Auto[float64] `min:"0" max:"0.95" doc:"share of inputs that are hidden"`
type Auto[T bool | int | float64] struct {
	Value T
	Known bool // false while it is on auto
}

// Given returns an option that is set to a value.
func Given[T bool | int | float64](value T) Auto[T] { return Auto[T]{value, true} }

// Derive sets an option that is on auto, and leaves any other as it is.
func (a *Auto[T]) Derive(value T) { *a = Given(a.Or(value)) }

// Or is the option's value, or another while it is on auto.
func (a Auto[T]) Or(derived T) T {
	if a.Known {
		return a.Value
	}
	return derived
}

// MarshalJSON writes the value. An option that is on auto is left out of the protocol's options.
func (a Auto[T]) MarshalJSON() ([]byte, error) { return json.Marshal(a.Value) }

// UnmarshalJSON sets the option to a value.
func (a *Auto[T]) UnmarshalJSON(text []byte) error {
	a.Known = true
	return json.Unmarshal(text, &a.Value)
}
