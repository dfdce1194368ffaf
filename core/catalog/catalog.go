// Package catalog lists all that a pipeline can use.
package catalog

import (
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/sdk/protocol"
)

// Installed is a [pipeline.Catalog] of the plugins' stages and the host's learners.
type Installed struct{ Host *host.Host }

// Info describes a stage or learner, or suggests one with a similar name.
func (c Installed) Info(kind protocol.Kind, name string) (*protocol.StageInfo, error) {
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
func (c Installed) Infos() []*protocol.StageInfo {
	var infos []*protocol.StageInfo
	for _, found := range c.Host.Stages() {
		infos = append(infos, found.Info)
	}
	return append(infos, learn.Infos()...)
}
