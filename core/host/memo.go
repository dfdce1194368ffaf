package host

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/protocol"
)

// CacheDir is where potts keeps what it can compute again: POTTS_CACHE_DIR, or
// else potts in the user's cache folder. It is empty for a user who has neither.
func CacheDir() string {
	if folder := os.Getenv("POTTS_CACHE_DIR"); folder != "" {
		return folder
	}
	if folder, err := os.UserCacheDir(); err == nil {
		return filepath.Join(folder, "potts")
	}
	return ""
}

// A memo is a file that remembers one fact about a plugin until the plugin
// changes. One that cannot be read or written only costs time.
type memo struct{ path, identity string }

func (p *Plugin) memo(fact string) memo {
	identity, err := identify(p.Path)
	if err != nil || CacheDir() == "" {
		return memo{}
	}
	name := fmt.Sprintf("%016x.%s", xxh3.HashString(p.Path), fact)
	return memo{filepath.Join(CacheDir(), "plugins", name), identity}
}

func (m memo) header(content []byte) []byte {
	return fmt.Appendf(nil, "%d %s %016x", protocol.Version, m.identity, xxh3.Hash(content))
}

func (m memo) read() (content []byte, ok bool) {
	file, err := os.ReadFile(m.path)
	header, content, _ := bytes.Cut(file, []byte("\n"))
	return content, err == nil && bytes.Equal(header, m.header(content))
}

func (m memo) write(content []byte) {
	if m.path != "" {
		_ = atomicfile.WriteBytes(m.path, fmt.Appendf(nil, "%s\n%s", m.header(content), content))
	}
}

// Digest is a hash of the content of the executable and its sources. It also stands for the
// calls that follow, as a process of earlier ones is ended. None may be in progress.
func (p *Plugin) Digest() (string, error) {
	sources, err := p.currentSources()
	if err != nil {
		return "", err
	}
	memo := p.memo("digest")
	memo.identity += sources.now()
	if digest, ok := memo.read(); ok {
		return string(digest), nil
	}
	digest, err := sources.digest(p.Path)
	if err == nil {
		memo.write([]byte(digest))
	}
	return digest, err
}
