package hub

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	commit      = "0123456789abcdef0123456789abcdef01234567"
	small       = "hello\n"
	smallByGit  = "ce013625030ba8dba906f756967f9e9ca394464a"
	token       = "a-test-token"
	largeLength = 100_000
)

var (
	large = strings.Repeat("0123456789", largeLength/10)
	model = Model{"some/network", "main"}
)

// A mock serves a small file itself, and sends the client to a store on another port for a large one, as the hub does.
type mock struct {
	*Client
	t *testing.T

	mu       sync.Mutex
	asked    int      // requests to the hub
	ranges   []string // of the requests to the store
	checksum string   // given in place of the right one
	send     http.HandlerFunc
}

func serve(content string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}
}

func newMock(t *testing.T) *mock {
	m := &mock{t: t, send: serve(large)}
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token left the hub")
		}
		m.mu.Lock()
		m.ranges = append(m.ranges, r.Header.Get("Range"))
		send := m.send
		m.mu.Unlock()
		send(w, r)
	}))
	t.Cleanup(store.Close)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { m.answer(w, r, store.URL) }))
	t.Cleanup(hub.Close)
	clearEnvironment(t)
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_ENDPOINT", hub.URL+"/")
	t.Setenv("HF_TOKEN", token)
	m.Client = client(t)
	return m
}

func (m *mock) answer(w http.ResponseWriter, r *http.Request, store string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asked++
	w.Header().Set("X-Repo-Commit", commit)
	switch {
	case r.Header.Get("Authorization") != "Bearer "+token:
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/moved":
		w.Header().Set("Etag", `W/"`+smallByGit+`"`)
		serve(small)(w, r)
	case !strings.HasPrefix(r.URL.Path, "/some/network/resolve/"):
		http.NotFound(w, r)
	case path.Base(r.URL.Path) == "small":
		http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
	default:
		w.Header().Set("X-Linked-Etag", cmp.Or(m.checksum, fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(large)))))
		w.Header().Set("X-Linked-Size", fmt.Sprint(largeLength))
		http.Redirect(w, r, store, http.StatusFound)
	}
}

func clearEnvironment(t *testing.T) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "HF_") || slices.Contains([]string{"HUGGINGFACE_HUB_CACHE", "TRANSFORMERS_OFFLINE", "XDG_CACHE_HOME"}, name) {
			t.Setenv(name, "")
		}
	}
}

func client(t *testing.T) *Client {
	c, err := FromEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (m *mock) gets(file, want string) {
	m.t.Helper()
	path, found, err := m.Fetch(m.t.Context(), model, file)
	got, _ := os.ReadFile(path)
	if err != nil || found != commit || string(got) != want {
		m.t.Errorf("%s has %d bytes of commit %q, and the error is %v", file, len(got), found, err)
	}
}

func (m *mock) fails(model Model, want string) {
	m.t.Helper()
	if _, _, err := m.Fetch(m.t.Context(), model, "large"); !strings.Contains(fmt.Sprint(err), want) {
		m.t.Errorf("want %q in: %v", want, err)
	}
	if found, _ := filepath.Glob(filepath.Join(m.Cache, "*", "snapshots", "*", "*")); len(found) > 0 {
		m.t.Errorf("the cache offers %v", found)
	}
}

func TestFilesGoWhereTheHubsLibraryKeepsThemAndAreFetchedOnce(t *testing.T) {
	m := newMock(t)
	var done, total int64
	m.Progress = func(have, size int64) { done, total = have, size }
	m.gets("small", small)
	m.gets("large", large)
	if done != largeLength || total != largeLength {
		t.Errorf("progress ended at %d of %d", done, total)
	}
	for file, want := range map[string]string{"refs/main": commit, "snapshots/" + commit + "/small": small} {
		if got, err := os.ReadFile(filepath.Join(os.Getenv("HF_HOME"), "hub", "models--some--network", file)); string(got) != want {
			t.Errorf("%s holds %q, %v", file, got, err)
		}
	}
	asked := m.asked
	m.gets("large", large)
	m.Offline = true
	m.gets("small", small)
	if _, _, err := m.Fetch(t.Context(), model, "other"); err == nil || m.asked != asked {
		t.Errorf("the hub was asked %d more times, and the error is %v", m.asked-asked, err)
	}
}

func TestTwoAtOnceDownloadOnce(t *testing.T) {
	m := newMock(t)
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { m.gets("large", large) })
	}
	both.Wait()
	if len(m.ranges) != 1 {
		t.Errorf("%d downloads", len(m.ranges))
	}
}

// breaking sends a part of the file to a request for all of it, and hangs up.
func breaking(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Range") == "" {
		w.Header().Set("Content-Length", fmt.Sprint(largeLength))
		fmt.Fprint(w, large[:30_000])
		w.(http.Flusher).Flush()
	}
	panic(http.ErrAbortHandler)
}

func TestABrokenDownloadIsResumed(t *testing.T) {
	ignoresRanges := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, large) }
	for _, next := range []http.HandlerFunc{serve(large), ignoresRanges} {
		m := newMock(t)
		m.send = breaking
		m.fails(model, "30000 of its 100000 bytes")
		m.mu.Lock()
		m.send = next
		m.mu.Unlock()
		m.gets("large", large)
		if want := []string{"", "bytes=30000-", "bytes=30000-"}; !slices.Equal(m.ranges, want) {
			t.Errorf("the ranges asked for were %q", m.ranges)
		}
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	m := newMock(t)
	m.Patience = 200 * time.Millisecond
	m.send = func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	m.fails(model, "does not answer")
}

func TestADamagedDownloadIsThrownAway(t *testing.T) {
	m := newMock(t)
	m.send = serve("x" + large[1:])
	m.fails(model, "checksum")
	m.send = serve(large)
	m.gets("large", large)
}

func TestRefusals(t *testing.T) {
	m := newMock(t)
	m.fails(Model{"some/other", "main"}, "404")
	m.fails(Model{"../up", "main"}, "not the name of a model")
	m.fails(Model{model.Name, "a/../../up"}, "not a branch")
	m.fails(Model{model.Name, strings.Repeat("f", 40)}, "in place of")
	m.checksum = `"../up"`
	m.fails(model, "gave no commit, size and checksum")
	m.Token = ""
	m.fails(model, "HF_TOKEN")
}

func TestEnvironment(t *testing.T) {
	clearEnvironment(t)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	if err := os.WriteFile(filepath.Join(home, "token"), []byte("saved\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ name, value, cache, token string }{
		{"HF_HUB_OFFLINE", "true", ".cache/huggingface/hub", ""},
		{"XDG_CACHE_HOME", "~/x", "x/huggingface/hub", ""},
		{"HF_HOME", "$HOME", "hub", "saved"},
		{"HF_TOKEN", "given", "hub", "given"},
		{"HF_HUB_CACHE", "~/c", "c", "given"},
		{"HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", "c", ""},
	} {
		t.Setenv(step.name, step.value)
		if c := client(t); filepath.Clean(c.Cache) != filepath.Join(home, step.cache) || c.Token != step.token || !c.Offline {
			t.Errorf("after %s the client is %+v", step.name, c)
		}
	}
}
