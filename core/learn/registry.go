package learn

import (
	"fmt"
	"reflect"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/schema"
)

// An entry is a learner that pipelines can name. Its options are tagged like a stage's.
type entry struct {
	name, doc string
	options   reflect.Type // a struct, whose pointer is a Learner
}

var registry = []entry{
	{"pseudolikelihood", pseudolikelihoodDoc, reflect.TypeFor[pseudolikelihood]()},
	{"likelihood", likelihoodDoc, reflect.TypeFor[likelihood]()},
	{"perceptron", perceptronDoc, reflect.TypeFor[perceptron]()},
	{"margin", marginDoc, reflect.TypeFor[margin]()},
	{"search", searchDoc, reflect.TypeFor[search]()},
}

func (e entry) schema() *schema.Schema {
	s, err := schema.Of(e.options)
	if err != nil {
		panic(err) // a mistyped tag in this package
	}
	return s
}

func (e entry) info() *protocol.StageInfo {
	return &protocol.StageInfo{
		Kind: protocol.Kind_KIND_LEARNER, Name: e.name, Doc: e.doc, Options: e.schema().Options, Traits: &protocol.Traits{},
	}
}

func find(name string) (entry, error) {
	var names []string
	for _, e := range registry {
		names = append(names, e.name)
		if e.name == name {
			return e, nil
		}
	}
	return entry{}, fmt.Errorf("there is no learner named %q; %s", name, suggest.Hint(name, names))
}

// Infos describes the learners, as plugins describe their stages.
func Infos() []*protocol.StageInfo {
	var infos []*protocol.StageInfo
	for _, e := range registry {
		infos = append(infos, e.info())
	}
	return infos
}

// Info describes the named learner.
func Info(name string) (*protocol.StageInfo, error) {
	e, err := find(name)
	if err != nil {
		return nil, err
	}
	return e.info(), nil
}

// New returns the named learner. Options that the JSON object leaves out take their defaults.
func New(name, optionsJSON string) (Learner, error) {
	e, err := find(name)
	if err != nil {
		return nil, err
	}
	value := reflect.New(e.options)
	if err := e.schema().SetOptions(value.Elem(), optionsJSON); err != nil {
		return nil, fmt.Errorf("learner %s: %w", name, err)
	}
	learner, _ := reflect.TypeAssert[Learner](value)
	return learner, nil
}
