package dataset

import (
	"fmt"
	"slices"
)

// New makes a data set of labelled examples that the caller has split.
// The classes are named in label order, and get colours that are easy to tell apart.
func New(name string, classNames []string, train, validation, test []*Example) (*Dataset, error) {
	if len(classNames) < 2 || len(classNames) > MaxClasses {
		return nil, fmt.Errorf("%s must have from 2 to %d classes, and it has %d", name, MaxClasses, len(classNames))
	}
	if len(train) == 0 {
		return nil, fmt.Errorf("%s has no training images", name)
	}
	d := &Dataset{Name: name, Train: train, Validation: validation, Test: test}
	for label, className := range classNames {
		if className == "" {
			return nil, fmt.Errorf("class %d of %s has no name", label, name)
		}
		if slices.Contains(classNames[:label], className) {
			return nil, fmt.Errorf("%s has two classes named %q", name, className)
		}
		d.Classes = append(d.Classes, Class{Name: className, Colour: DistinctColour(label)})
	}
	d.index = newClassIndex(len(d.Classes))
	d.noteMissingClasses()
	all := d.All()
	assignOutputs(all)
	var err error
	d.Bands, err = commonBands(all)
	if err != nil {
		return nil, err
	}
	return d, nil
}
