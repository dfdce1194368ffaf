package host

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
)

// sources are the files that a plugin is made of beside its executable, such as a script's modules.
type sources struct {
	paths []string
	// stamp is what [sources.now] gave while the plugin that named them was current.
	stamp string
}

// now returns a text that changes whenever one of the files does, or the
// search paths by which a script finds its interpreter and those files.
func (s sources) now() string {
	if len(s.paths) == 0 {
		return ""
	}
	parts := []string{os.Getenv("PATH"), os.Getenv("PYTHONPATH")}
	for _, path := range s.paths {
		identity, _ := identify(path) // that of a file which is gone differs too
		parts = append(parts, identity)
	}
	return string(cache.KeyOf(parts...))
}

func (s sources) changed() bool { return s.now() != s.stamp }

// editedSince reports whether a file was written between some time and now.
func (s sources) editedSince(start time.Time) bool {
	return slices.ContainsFunc(s.paths, func(path string) bool {
		file, err := os.Stat(path)
		return err == nil && file.ModTime().After(start) && file.ModTime().Before(time.Now())
	})
}

// digest is a hash of the content of an executable and of its sources.
func (s sources) digest(executable string) (string, error) {
	digest, err := cache.File(executable)
	if err != nil || len(s.paths) == 0 {
		return digest, err
	}
	parts := []string{digest}
	for _, path := range s.paths {
		digest, err := cache.File(path)
		if err != nil {
			return "", fmt.Errorf("a source of the plugin %s: %w", executable, err)
		}
		parts = append(parts, digest)
	}
	return string(cache.KeyOf(parts...)), nil
}

// ask has the plugin describe itself. It must not be running yet.
func (p *Plugin) ask(ctx context.Context) (description *protocol.Description, found sources, err error) {
	start := time.Now()
	err = p.callWithRestarts(ctx, func(ctx context.Context, conn *remote.Conn) (err error) {
		description, err = conn.Stages(ctx)
		return err
	})
	found = sources{paths: description.GetSources()}
	found.stamp = found.now()
	if found.editedSince(start) { // the process may have read the file before that
		found.stamp = ""
	}
	return description, found, err
}

// currentSources ends a process that is out of date, and asks a new one for its sources, since an edit may have added some.
func (p *Plugin) currentSources() (sources, error) {
	p.sourcesMu.Lock()
	defer p.sourcesMu.Unlock()
	replaced := p.stopIfReplaced()
	if len(p.sources.paths) == 0 || !replaced && !p.sources.changed() {
		return p.sources, nil
	}
	p.Stop()
	_, found, err := p.ask(p.host.life)
	if err != nil {
		p.sources.stamp = "" // so that it is asked again
		return sources{}, fmt.Errorf("%s has changed, and now fails: %w", p.Path, err)
	}
	p.sources = found
	return found, nil
}
