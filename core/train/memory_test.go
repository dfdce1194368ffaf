package train

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/protocol"
)

const keepsAGigabyte = `
features:
  network: {use: greedy, scratch: 1, resident: 1000000000}
classifiers:
  site: {use: logistic, in: network, evaluations: 2}
`

func TestAPluginThatHasEndedIsNotStartedToForgetAState(t *testing.T) {
	c := newEngine(t, 2)
	m, _ := train(t, prepare(t, c, keepsAGigabyte, scenes("count=4,width=40,height=40,classes=3")))
	predictor := must(infer.NewPredictor(t.Context(), c, m))
	plugin := must(c.Host.Find(protocol.Kind_KIND_FEATURES, "greedy")).Plugin
	plugin.Stop()
	predictor.Close()
	if plugin.Running() {
		t.Error("it was started again")
	}
}

func TestWhatAStageKeepsIsRefusedOnceWithAFigureThatWillDo(t *testing.T) {
	const resident = 1_000_000_000
	c, data := newEngine(t, 2), scenes("count=4,width=40,height=40,classes=3")
	m, _ := train(t, prepare(t, c, keepsAGigabyte, data))
	for name, job := range map[string]func(*exec.Engine) error{
		"training": func(e *exec.Engine) error {
			_, _, err := prepare(t, e, keepsAGigabyte, data).Train(t.Context())
			return err
		},
		"labelling": func(e *exec.Engine) error {
			predictor := must(infer.NewPredictor(t.Context(), e, m))
			defer predictor.Close()
			return predictor.Predict(t.Context(), data.Train, infer.Request{})
		},
	} {
		within := func(memory int) error {
			return job(exec.NewEngine(exec.Config{Host: c.Host, Threads: 2, Memory: memory}))
		}
		err := within(resident)
		if refusal, ok := errors.AsType[*exec.MemoryError](err); !ok {
			t.Errorf("%s: got %v, want a refusal", name, err)
		} else if err := within(refusal.Needed); err != nil {
			t.Errorf("%s with what it asked for: %v", name, err)
		}
	}
}

func TestANetworksLabelsDoNotDependOnTheBudget(t *testing.T) {
	c, large := newEngine(t, 2), scenes("count=1,width=2000,height=360,classes=3").Train
	m, _ := train(t, prepare(t, c, fmt.Sprintf(`
features:
  network: {use: dinov2, folder: %q, cell: 16, window: 24}
  hungry: {use: greedy, in: network, scratch: 1}
classifiers:
  site: {use: logistic, in: hungry, evaluations: 10}
`, testenv.TinyNetwork()), scenes("count=4,width=160,height=120,classes=3")))
	m.Pipeline.Step("hungry").Options = `{"scratch": 800}`
	whole, one := labels(t, c, m, large)
	tight := exec.NewEngine(exec.Config{Host: c.Host, Threads: 2, Memory: 900_000_000})
	if inParts, parts := labels(t, tight, m, large); one != 1 || parts < 2 || !bytes.Equal(inParts, whole) {
		t.Errorf("%d tile and %d parts of it agree on %.4f of the pixels", one, parts, agreement(inParts, whole))
	}
}
