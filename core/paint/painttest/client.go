// Package painttest calls a painter's server as its page does, for tests and benchmarks.
package painttest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net/http"
	"strings"
)

// A Client is the address that `potts paint` printed.
type Client string

// Fields are the arguments of a call.
type Fields = map[string]any

// Call returns the server's answer, or its refusal as an error.
func (c Client) Call(name string, fields Fields) ([]byte, error) {
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	response, err := http.Post(string(c)+"api/"+name, "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, answer)
	}
	return answer, errors.Join(err, response.Body.Close())
}

// Dots paints single pixels as one stroke.
func (c Client) Dots(picture, value int, pixels ...image.Point) error {
	paths := make([][][2]float64, len(pixels))
	for i, at := range pixels {
		paths[i] = [][2]float64{{float64(at.X) + 0.5, float64(at.Y) + 0.5}}
	}
	_, err := c.Call("stroke", Fields{"picture": picture, "tool": "brush", "value": value, "radius": 0.5, "paths": paths})
	return err
}

// A Status is some of what the page is told.
type Status struct {
	Revision          int
	Labelled          []int
	Learning, Problem string
	Scores            []float64
	Classes           []struct{ Name string }
	Model             struct {
		Revision int
		Pipeline string
	}
	Pipeline struct{ Steps []struct{ Name, Use string } }
	Job      struct {
		Phase, Report string
		Objects       []int64
	}
}

// Answered reports whether some model has learned from the last stroke.
func (s Status) Answered() bool { return s.Model.Revision == s.Revision }

// Settled reports whether the chosen pipeline has had its say too.
func (s Status) Settled() bool { return s.Learning == "" }

// Await returns the first status that is as wanted.
func (c Client) Await(ctx context.Context, wanted func(Status) bool) (status Status, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(c)+"api/status", nil)
	if err != nil {
		return status, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return status, err
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	lines := bufio.NewReader(response.Body)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return status, fmt.Errorf("%w; the last status was %+v", err, status)
		}
		if text, isData := strings.CutPrefix(line, "data: "); isData {
			status = Status{}
			if err := json.Unmarshal([]byte(text), &status); err != nil || wanted(status) {
				return status, err
			}
		}
	}
}
