package paint

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyThePageGetsIn(t *testing.T) {
	root, elsewhere := sceneFolder(t, ""), sceneFolder(t, "")
	_ = os.Symlink(filepath.Join(elsewhere, "0.png"), filepath.Join(root, "link.png")) // not every system has links
	v := serve(t, Config{Folder: root})
	address := string(v.Client)
	bare := strings.TrimSuffix(address, v.server.secret+"/")
	for _, c := range []struct {
		name, url, host, origin, body string
		want                          int
	}{
		{name: "the page", url: address, want: 200},
		{name: "through ssh", url: address + "api/folder", host: "localhost:9", origin: "http://localhost:9", body: "{}", want: 200},
		{name: "no secret", url: bare + "api/folder", body: "{}", want: 403},
		{name: "a wrong secret", url: bare + strings.ToLower(v.server.secret) + "/", want: 403},
		{name: "another host", url: address, host: "example.org", want: 403},
		{name: "another origin", url: address + "api/undo", origin: "http://example.org", body: "{}", want: 403},
		{name: "the ticket", url: v.server.Ticket(), want: 200},
		{name: "the ticket again", url: v.server.Ticket(), want: 403},
		{name: "a file of the folder", url: address + "0.png", want: 404},
		{name: "a large request", url: address + "api/stroke", body: strings.Repeat(" ", mostBodyBytes+1), want: 413},
		{name: "no such picture", url: address + "api/labels", body: `{"picture": 3}`, want: 400},
		{name: "no such tile", url: address + "api/pixels", body: `{"x": 9007199254740991, "level": 12}`, want: 400},
		{name: "no such band", url: address + "api/pixels", body: `{"bands": [0, 1, 3]}`, want: 400},
		{name: "no such class", url: address + "api/stroke", body: `{"tool": "polygon", "value": 256, "paths": [[[1, 1]]]}`, want: 400},
		{name: "a far point", url: address + "api/stroke", body: `{"tool": "polygon", "paths": [[[1e300, 1]]]}`, want: 400},
		{name: "a pipeline by path", url: address + "api/amend", body: `{"pipeline": "../other.yaml"}`, want: 400},
	} {
		method := http.MethodGet
		if c.body != "" {
			method = http.MethodPost
		}
		request, err := http.NewRequest(method, c.url, strings.NewReader(c.body))
		check(t, err)
		request.Host = c.host
		request.Header.Set("Origin", c.origin)
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		check(t, response.Body.Close())
		if response.StatusCode != c.want {
			t.Errorf("%s got %s, want %d", c.name, response.Status, c.want)
		}
	}
	var listed listing
	check(t, json.Unmarshal(v.call("folder", nil), &listed))
	if len(listed.Files) != scenery.Count {
		t.Errorf("it lists %+v, but the link leads out of the folder", listed.Files)
	}
}
