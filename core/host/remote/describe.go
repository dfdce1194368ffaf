package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
)

// Stages asks the plugin what it serves. Each stage that it returns has Traits.
func (c *Conn) Stages(ctx context.Context) (*protocol.Description, error) {
	description, err := c.Client.Describe(ctx, &protocol.DescribeRequest{})
	if err != nil {
		return nil, err
	}
	if len(description.Stages) == 0 {
		return nil, errors.New("it serves no stages")
	}
	seen := map[string]bool{}
	for _, info := range description.Stages {
		if info.Traits == nil {
			info.Traits = &protocol.Traits{}
		}
		title := fmt.Sprintf("%s stage %q", info.Kind.Word(), info.Name)
		if seen[title] {
			return nil, fmt.Errorf("it serves the %s twice", title)
		}
		seen[title] = true
		if err := checkInfo(info); err != nil {
			return nil, fmt.Errorf("its %s: %w", title, err)
		}
	}
	return description, nil
}

var validName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

func checkInfo(info *protocol.StageInfo) error {
	if info.Kind < protocol.Kind_KIND_FEATURES || info.Kind > protocol.Kind_KIND_SOLVER {
		return errors.New("a plugin cannot serve that kind")
	}
	if !validName.MatchString(info.Name) {
		return errors.New("a name must be a letter, and then letters, digits, - or _")
	}
	for _, option := range info.Options {
		if option.Name == "use" || option.Name == "in" || option.Name == "params" {
			return fmt.Errorf("an option cannot be named %q, which pipelines reserve", option.Name)
		}
		if option.Type < protocol.Option_TYPE_BOOL || option.Type > protocol.Option_TYPE_FOLDER {
			return fmt.Errorf("option %s has no known type", option.Name)
		}
		if option.DefaultJson != "" && !json.Valid([]byte(option.DefaultJson)) {
			return fmt.Errorf("the default of option %s is not JSON", option.Name)
		}
	}
	for _, p := range info.Parameters {
		if notFinite(p.Init) || p.Min != nil && p.Init < *p.Min || p.Max != nil && p.Init > *p.Max {
			return fmt.Errorf("parameter %s starts at %v, outside its bounds", p.Name, p.Init)
		}
	}
	return nil
}

// checkTraits refuses numbers and forms that the host could not plan with.
func checkTraits(t *protocol.Traits) error {
	if min(t.MaxInputs, t.Reach, t.ReachZ, t.Align, t.AlignZ, t.NodeArea) < 0 || min(t.FitMemory, t.Resident, t.StateSize) < 0 || t.Scratch < 0 || notFinite(t.Scratch) {
		return errors.New("its Traits have a number that is negative or not finite")
	}
	if form := energy.Form(t.Form); form != 0 && !form.Known() {
		return fmt.Errorf("its Traits give %v, which this potts does not know; use a newer potts", form)
	}
	return nil
}
