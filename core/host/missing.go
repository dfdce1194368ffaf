package host

import (
	"errors"
	"fmt"
	"strings"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/protocol"
)

// ErrNoPlugins says how to get them.
var ErrNoPlugins = errors.New("no plugins were found: put the " + prefix + "* programs beside potts " +
	"(`go install ./cmd/...` in its source builds them all), or name their folder with --plugins or " + pathVariable)

// An installationError is a stage that is missing because plugins are missing or broken.
type installationError struct{ error }

func (e installationError) Unwrap() error { return e.error }

// OfInstallation tells a pipeline that its other missing stages probably have the same cause.
func (installationError) OfInstallation() {}

// missing is the error for a stage that no plugin serves.
func (h *Host) missing(kind protocol.Kind, name string) error {
	lack := fmt.Sprintf("no %s stage is named %q", kind.Word(), name)
	if len(h.plugins) == 0 {
		return installationError{fmt.Errorf("%s, because %w", lack, ErrNoPlugins)}
	}
	var names []string
	advice := "if it is in a plugin of your own, name that plugin's folder with --plugins"
	for _, s := range h.Stages() {
		if s.Info.Kind == kind {
			names = append(names, s.Info.Name)
		} else if s.Info.Name == name {
			advice = fmt.Sprintf("%q is a %s stage", name, s.Info.Kind.Word())
		}
	}
	broken := h.brokenPlugins()
	if len(broken) == 0 {
		return fmt.Errorf("%s; %s\n%s", lack, suggest.Hint(name, names), advice)
	}
	if nearest, ok := suggest.Nearest(name, names); ok {
		lack += fmt.Sprintf(" (did you mean %q?)", nearest)
	}
	return installationError{errors.New(lack + "; " + strings.Join(broken, "\n"))}
}

// brokenPlugins has a sentence for each way in which plugins are broken.
func (h *Host) brokenPlugins() (sentences []string) {
	var causes []string
	paths := map[string][]string{}
	for _, p := range h.plugins {
		if p.Err == nil {
			continue
		}
		cause := p.Err.Error()
		if paths[cause] == nil {
			causes = append(causes, cause)
		}
		paths[cause] = append(paths[cause], p.Path)
	}
	for _, cause := range causes {
		sentence := fmt.Sprintf("it may be in %s, but %s", paths[cause][0], cause)
		if others := len(paths[cause]) - 1; others > 0 {
			sentence += fmt.Sprintf(" (the same holds for %d more, which `potts plugin list` names)", others)
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}
