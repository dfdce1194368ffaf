package exec

import (
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/sdk/protocol"
)

// A Catalog is all that a pipeline can use: the plugins' stages and the host's learners.
type Catalog struct{ Host *host.Host }

// Info describes a stage or learner, or suggests one with a similar name.
func (c Catalog) Info(kind protocol.Kind, name string) (*protocol.StageInfo, error) {
	if kind == protocol.Kind_KIND_LEARNER {
		return learn.Info(name)
	}
	found, err := c.Host.Find(kind, name)
	if err != nil {
		return nil, err
	}
	return found.Info, nil
}

// Infos describes them all.
func (c Catalog) Infos() []*protocol.StageInfo {
	var infos []*protocol.StageInfo
	for _, found := range c.Host.Stages() {
		infos = append(infos, found.Info)
	}
	return append(infos, learn.Infos()...)
}
