package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// mostRedirects is net/http's own limit.
const mostRedirects = 10

func (c *Client) isHub(address *url.URL) bool {
	return address.Scheme == c.Endpoint.Scheme && address.Host == c.Endpoint.Host
}

// RoundTrip adds the token to each request that goes to the hub itself. Left to net/http,
// it would follow redirects to the hub's subdomains and other ports.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "potts")
	request.Header.Set("Accept-Encoding", "identity") // sizes and ranges must be the file's own
	if c.Token != "" && c.isHub(request.URL) {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// A remote is what the hub says of a file.
type remote struct {
	address  string
	commit   string
	checksum string // SHA-256 of a large file, or git's SHA-1 of a small one
	size     int64
}

// describe asks the hub about a file. For a large one the answer comes with a redirect to other servers, which is not followed.
func (c *Client) describe(ctx context.Context, m Model, file string) (remote, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Patience, errSilent)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, c.address(m, file).String(), nil)
	if err != nil {
		return remote{}, err
	}
	client := http.Client{Transport: c, CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if !c.isHub(next.URL) || len(before) >= mostRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return remote{}, unreachable(err)
	}
	_ = response.Body.Close() // it is empty
	if response.StatusCode >= http.StatusBadRequest {
		return remote{}, refusal(response)
	}
	header := response.Header
	found := remote{commit: header.Get("X-Repo-Commit")}
	found.checksum = strings.Trim(strings.TrimPrefix(cmp.Or(header.Get("X-Linked-Etag"), header.Get("Etag")), "W/"), `"`)
	found.size, err = strconv.ParseInt(cmp.Or(header.Get("X-Linked-Size"), header.Get("Content-Length")), 10, 64)
	if err != nil || found.size < 0 || !commitName.MatchString(found.commit) || !checksumName.MatchString(found.checksum) {
		return remote{}, fmt.Errorf("%s gave no commit, size and checksum for it, as a hub does", c.Endpoint.Host)
	}
	if commitName.MatchString(m.Revision) && found.commit != m.Revision {
		return remote{}, fmt.Errorf("the hub offered commit %s in place of %s", found.commit, m.Revision)
	}
	found.address = c.address(Model{m.Name, found.commit}, file).String()
	return found, nil
}

var errSilent = errors.New("it does not answer")

// unreachable leaves out the address, which after a redirect holds a signature.
func unreachable(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("the hub cannot be reached (%w)", err)
}

func refusal(response *http.Response) error {
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return fmt.Errorf("the hub answers %s; check the model's name and revision, and that HF_TOKEN is valid if it is set or the model is private", response.Status)
	}
	return fmt.Errorf("the hub answers %s; try again later", response.Status)
}
