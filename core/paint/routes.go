package paint

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"net/http"
	"time"
)

// A refusedError is a request's own fault.
type refusedError struct{ error }

func refusal(format string, args ...any) error { return refusedError{fmt.Errorf(format, args...)} }

// routes has the page, its stream of statuses, and calls that each take a JSON object.
// No request names a file: a picture is a number.
func (p *Painter) routes() http.Handler {
	mux := http.NewServeMux()
	built, _ := fs.Sub(page, "web/dist") // the name is valid
	mux.Handle("GET /", http.FileServerFS(built))
	mux.HandleFunc("GET /api/status", p.stream)
	type nothing struct{}
	type onPicture struct {
		Picture int    `json:"picture"`
		Seed    uint64 `json:"seed"`
	}
	handle(mux, "folder", func(context.Context, nothing) (listing, error) { return p.folder.listing(), nil })
	handle(mux, "commands", func(context.Context, nothing) ([]string, error) { return p.commands(p.board.read().recipe), nil })
	handle(mux, "pixels", p.servePixels)
	handle(mux, "labels", p.serveLabels)
	handle(mux, "answer", p.serveAnswer)
	handle(mux, "stroke", func(ctx context.Context, s stroke) (int, error) {
		err := p.paint(ctx, s)
		return p.board.read().revision, err
	})
	handle(mux, "press", func(context.Context, nothing) (nothing, error) {
		p.board.update(func(s *state) { s.presses++ })
		return nothing{}, nil
	})
	handle(mux, "undo", func(context.Context, nothing) (*int, error) { return idOf(p.labels.reverse(false)) })
	handle(mux, "redo", func(context.Context, nothing) (*int, error) { return idOf(p.labels.reverse(true)) })
	handle(mux, "add-class", func(_ context.Context, c class) (class, error) {
		err := p.labels.changeClasses(func(all classes) (classes, error) {
			all, err := all.add("", "")
			added := all.list[len(all.list)-1]
			c = class{Value: added.Value, Name: cmp.Or(c.Name, added.Name), Colour: cmp.Or(c.Colour, added.Colour)}
			if err != nil {
				return all, err
			}
			return all.change(c.Value, c.Name, c.Colour)
		})
		return c, err
	})
	handle(mux, "change-class", func(_ context.Context, c class) (nothing, error) {
		return nothing{}, p.labels.changeClasses(func(all classes) (classes, error) { return all.change(c.Value, c.Name, c.Colour) })
	})
	handle(mux, "remove-class", func(_ context.Context, c class) (nothing, error) {
		return nothing{}, p.labels.changeClasses(func(all classes) (classes, error) { return all.remove(c.Value) })
	})
	handle(mux, "suggest", func(ctx context.Context, from onPicture) (suggestion, error) {
		inView, err := p.picture(from.Picture)
		if err != nil {
			return suggestion{}, err
		}
		return p.suggest(ctx, inView, from.Seed)
	})
	handle(mux, "amend", func(_ context.Context, a amendment) (nothing, error) { return nothing{}, p.amend(a) })
	handle(mux, "save", func(context.Context, nothing) (nothing, error) { return nothing{}, p.startJob(false) })
	handle(mux, "label-all", func(context.Context, nothing) (nothing, error) { return nothing{}, p.startJob(true) })
	handle(mux, "stop", func(context.Context, nothing) (nothing, error) {
		p.stopJob()
		return nothing{}, nil
	})
	return mux
}

// handle serves a call. It answers with bytes as they are, with anything else as JSON, and with an error as text.
func handle[In, Out any](mux *http.ServeMux, name string, call func(context.Context, In) (Out, error)) {
	mux.HandleFunc("POST /api/"+name, func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			code := http.StatusBadRequest
			if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
				code = http.StatusRequestEntityTooLarge
			}
			http.Error(w, err.Error(), code)
			return
		}
		out, err := call(r.Context(), in)
		_, isRefused := errors.AsType[refusedError](err)
		plain, isPlain := any(out).([]byte)
		// A write fails only if the page has gone.
		switch {
		case isRefused:
			http.Error(w, err.Error(), http.StatusBadRequest)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		case isPlain:
			w.Header().Set("Content-Type", "application/octet-stream")
			_, _ = w.Write(plain)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(out)
		}
	})
}

// stream sends the status as server-sent events, at once and after each change.
func (p *Painter) stream(w http.ResponseWriter, r *http.Request) {
	const leastGap = 15 * time.Millisecond // progress comes faster than a page can draw it
	w.Header().Set("Content-Type", "text/event-stream")
	var sent []byte
	for {
		s, changed := p.board.watch()
		text, err := json.Marshal(p.status(s))
		if err == nil && !bytes.Equal(text, sent) {
			sent = text
			fmt.Fprintf(w, "retry: 1000\ndata: %s\n\n", text)
			err = http.NewResponseController(w).Flush()
			time.Sleep(leastGap)
		}
		if err != nil {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

func idOf(p *picture, err error) (*int, error) {
	if p == nil {
		return nil, err
	}
	return &p.id, err
}

func (p *Painter) picture(id int) (*picture, error) {
	if id < 0 || id >= len(p.folder.pictures) {
		return nil, refusal("there is no picture %d", id)
	}
	return p.folder.pictures[id], nil
}

// A tileRequest names a tile, and for pixels says how they should look.
type tileRequest struct {
	Picture, Level, X, Y int
	Bands                [3]int
	Black, White         float32
}

// mostLevels brings the largest image within one tile.
const mostLevels = 12

func (p *Painter) find(t tileRequest) (*picture, image.Rectangle, error) {
	on, err := p.picture(t.Picture)
	if err != nil {
		return nil, image.Rectangle{}, err
	}
	if min(t.Level, t.X, t.Y) < 0 || t.Level > mostLevels || t.X > (on.Width-1)/(tileSide<<t.Level) || t.Y > (on.Height-1)/(tileSide<<t.Level) {
		return nil, image.Rectangle{}, refusal("there is no such tile")
	}
	return on, tileArea(on, t.Level, image.Pt(t.X, t.Y)), nil
}

func (p *Painter) servePixels(ctx context.Context, t tileRequest) ([]byte, error) {
	on, _, err := p.find(t)
	if err != nil {
		return nil, err
	}
	if min(t.Bands[0], t.Bands[1], t.Bands[2]) < 0 || max(t.Bands[0], t.Bands[1], t.Bands[2]) >= on.Bands {
		return nil, refusal("%s has no such band", on.Name)
	}
	spans, err := p.pixels.spans(ctx, on)
	if err != nil {
		return nil, err
	}
	samples, err := p.pixels.tile(ctx, on, t.Level, image.Pt(t.X, t.Y))
	if err != nil {
		return nil, err
	}
	return look{t.Bands, span{t.Black, t.White}}.render(samples, spans), nil
}

func (p *Painter) serveLabels(_ context.Context, t tileRequest) ([]byte, error) {
	on, area, err := p.find(t)
	if err != nil {
		return nil, err
	}
	m, err := p.labels.mask(on)
	if err != nil {
		return nil, err
	}
	return m.read(area, 1<<t.Level), nil
}

// An answerRequest asks for a plane of the shown model's answer, over an area of at most blockSide a side.
type answerRequest struct {
	Picture, Level, Show int
	Area                 [4]int
}

// serveAnswer returns no bytes if there is no model.
func (p *Painter) serveAnswer(ctx context.Context, a answerRequest) ([]byte, error) {
	on, err := p.picture(a.Picture)
	if err != nil {
		return nil, err
	}
	area, model := rectangleOf(a.Area), p.board.read().shown
	switch {
	case area.Empty() || !area.In(on.bounds()) || max(area.Dx(), area.Dy()) > blockSide || a.Level < 0 || a.Level > mostLevels:
		return nil, refusal("an answer is for a part of the picture, of at most %d pixels a side", blockSide)
	case model == nil:
		return nil, nil
	}
	found, err := p.answer(ctx, model, on, area, a.Show != showValues)
	if err != nil {
		return nil, err
	}
	return found.plane(model, a.Show, 1<<a.Level), nil
}
