// Package hub fetches models' files from Hugging Face's hub, into the cache that its own library keeps.
// The Go clients that exist neither resume a download nor check it.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Client is where the hub and its cache are, and how they may be used.
type Client struct {
	Endpoint *url.URL
	Cache    string
	Token    string
	Offline  bool
	// Patience is how long the hub may stay silent.
	Patience time.Duration
	// Progress is told how many bytes of a file have come.
	Progress func(done, total int64)
}

// FromEnvironment returns a client that follows the variables of the hub's own library.
func FromEnvironment() (*Client, error) {
	const usualPatience = 10 * time.Second
	endpoint, err := url.Parse(strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("HF_ENDPOINT must be an address such as https://huggingface.co")
	}
	home := cmp.Or(pathVariable("HF_HOME"), filepath.Join(cmp.Or(pathVariable("XDG_CACHE_HOME"), expand("~/.cache")), "huggingface"))
	seconds, _ := strconv.Atoi(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT")) // anything else leaves the usual
	c := &Client{
		Endpoint: endpoint,
		Cache:    cmp.Or(pathVariable("HF_HUB_CACHE"), pathVariable("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub")),
		Offline:  isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))),
		Patience: max(time.Duration(seconds)*time.Second, usualPatience),
		Progress: func(_, _ int64) {},
	}
	if !isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		saved, _ := os.ReadFile(cmp.Or(pathVariable("HF_TOKEN_PATH"), filepath.Join(home, "token"))) // most users have none
		c.Token = strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(saved)))
	}
	return c, nil
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

func pathVariable(name string) string { return expand(os.Getenv(name)) }

// expand replaces variables in a path, and a leading tilde.
func expand(path string) string {
	home, err := os.UserHomeDir()
	if err == nil && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		path = home + path[1:]
	}
	return os.ExpandEnv(path)
}

// These become parts of paths, so nothing else may pass for them.
var (
	modelName    = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w.-]*$`)
	revisionName = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)*$`)
	commitName   = regexp.MustCompile(`^[0-9a-f]{40}$`)
	checksumName = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// A Model names one version of a model on the hub.
type Model struct {
	Name     string // such as facebook/dinov2-small
	Revision string // a branch, a tag or a commit
}

// Check refuses names that the hub could not have.
func (m Model) Check() error {
	switch {
	case !modelName.MatchString(m.Name):
		return fmt.Errorf("%q is not the name of a model on the hub, such as facebook/dinov2-small", m.Name)
	case !revisionName.MatchString(m.Revision):
		return fmt.Errorf("%q is not a branch, a tag or a commit", m.Revision)
	}
	return nil
}

func (m Model) folder() string { return "models--" + strings.ReplaceAll(m.Name, "/", "--") }

// Address is where the hub serves one of a model's files. It is fit to be shown.
func (c *Client) Address(m Model, file string) string { return c.address(m, file).Redacted() }

func (c *Client) address(m Model, file string) *url.URL {
	return c.Endpoint.JoinPath(m.Name, "resolve", url.PathEscape(m.Revision), file)
}

// Fetch returns the path of a model's file in the cache, and the commit that it belongs to. Ask for further
// files by that commit. The hub is asked only if the cache lacks the file.
func (c *Client) Fetch(ctx context.Context, m Model, file string) (path, commit string, err error) {
	if err := m.Check(); err != nil {
		return "", "", err
	}
	root := filepath.Join(c.Cache, m.folder())
	ref := filepath.Join(root, "refs", m.Revision)
	commit = m.Revision
	if known, err := os.ReadFile(ref); err == nil {
		commit = strings.TrimSpace(string(known))
	}
	path = filepath.Join(root, "snapshots", commit, file)
	if commitName.MatchString(commit) && exists(path) {
		return path, commit, nil
	}
	if c.Offline {
		return "", "", fmt.Errorf("it is not in %s, and HF_HUB_OFFLINE is set", c.Cache)
	}
	found, err := c.describe(ctx, m, file)
	if err != nil {
		return "", "", err
	}
	path = filepath.Join(root, "snapshots", found.commit, file)
	if err := c.store(ctx, found, m, path); err != nil || found.commit == m.Revision {
		return path, found.commit, err
	}
	return path, found.commit, writeRef(ref, found.commit)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writeRef may be read half done, which then only costs the reader a question to the hub.
func writeRef(path, commit string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(commit), 0o666)
}
