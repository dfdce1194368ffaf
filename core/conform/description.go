package conform

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/protocol"
)

// ErrNeedsOption marks a stage that cannot be tested without a required option.
var ErrNeedsOption = errors.New("it needs the option")

// description sets the stage up, and checks what it says of itself.
func (s *suite) description(ctx context.Context, plugin Plugin, info *protocol.StageInfo) (err error) {
	given := map[string]json.RawMessage{}
	if err := json.Unmarshal([]byte(cmp.Or(s.Options, "{}")), &given); err != nil {
		return fmt.Errorf("the options for the test are no JSON object: %w", err)
	}
	for _, option := range info.Options {
		if option.Required && given[option.Name] == nil {
			return fmt.Errorf("%w %s", ErrNeedsOption, option.Name)
		}
		if err := checkDefault(option); err != nil {
			return fmt.Errorf("the default of option %s, %s, %w", option.Name, option.DefaultJson, err)
		}
	}
	if s.Classes == 0 {
		// Not three, so that a stage cannot mistake the image's bands for classes.
		s.Classes = 4
		if slices.Contains(info.Traits.Needs, string(sdk.TwoLabels)) {
			s.Classes = 2
		}
	}
	s.fresh, err = NewDriver(ctx, plugin, info, s.Options, s.Classes)
	if err != nil {
		return err
	}
	switch traits := s.fresh.Traits; {
	case info.Kind == protocol.Kind_KIND_POTENTIAL && traits.Form == protocol.Form_FORM_UNSPECIFIED:
		return errors.New("a potential's Traits must give the Form of its term")
	case info.Kind == protocol.Kind_KIND_SOLVER && len(traits.Accepts) == 0:
		return errors.New("a solver's Traits must list the forms that it Accepts")
	}
	return checkTraitsOfKind(info.Kind, s.fresh.Traits)
}

// checkTraitsOfKind refuses a trait that the host would pass over, because it is for another kind of stage.
func checkTraitsOfKind(kind protocol.Kind, t *protocol.Traits) error {
	const graph, solver, potential = protocol.Kind_KIND_GRAPH, protocol.Kind_KIND_SOLVER, protocol.Kind_KIND_POTENTIAL
	for _, trait := range []struct {
		name         string
		set, belongs bool
	}{
		{"TrainedElsewhere", t.TrainedElsewhere, kind == protocol.Kind_KIND_CLASSIFIER},
		{"Offers", len(t.Offers) > 0, kind == graph || kind == solver},
		{"NodeArea", t.NodeArea != 0, kind == graph},
		{"Form", t.Form != protocol.Form_FORM_UNSPECIFIED, kind == potential},
		{"Repels", t.Repels != "", kind == potential},
		{"Accepts", len(t.Accepts) > 0, kind == solver},
	} {
		if trait.set && !trait.belongs {
			return fmt.Errorf("its Traits set %s, which means nothing for a %s stage", trait.name, kind.Word())
		}
	}
	return nil
}

func checkDefault(option *protocol.Option) error {
	text := option.DefaultJson
	if text == "" {
		return nil
	}
	if !option.List {
		text = "[" + text + "]"
	}
	var values []any
	if err := json.Unmarshal([]byte(text), &values); err != nil {
		return errors.New("is no list")
	}
	for _, value := range values {
		if number, ok := value.(float64); ok && (option.Min != nil && number < *option.Min || option.Max != nil && number > *option.Max) {
			return errors.New("is outside its bounds")
		}
		if len(option.Choices) > 0 && !slices.Contains(option.Choices, fmt.Sprint(value)) {
			return errors.New("is not among its choices")
		}
	}
	return nil
}
