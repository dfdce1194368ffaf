// Package bridge is the host's side of the Python package: it makes calls on the Go API for the process that started it.
//
// The two share a file without a name. For each call the client takes a region of it, fills that with
// the arrays and the [request], leaves room for the answer's arrays, and writes a [ticket] to the host's input. The host
// answers with lines of JSON. Calls may overlap. The input is also the host's lifeline: it ends when the client does.
//
// Both sides come in one wheel, so the format has no version, and is no promise to other programs.
package bridge

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/potts/potts"
	"github.com/potts/potts/core/host/launch"
	"github.com/potts/potts/core/host/limits"
)

// A ticket starts a call, or cancels it if Size is 0. It is so short that a pipe
// takes it whole or not at all, whichever of the client's threads is interrupted.
type ticket struct {
	ID           int64
	Offset, Size int64 // of the call's region in the file
	From, To     int64 // of the request in the region
}

// A request has one call.
type request struct {
	Folder string  // the client's working folder, if the call may name files
	Forget []int64 // models that the client has dropped

	Check      bool // only that the options are sound
	Solve      *solveCall
	Train      *trainCall
	Load       *loadCall
	Save       *saveCall
	Predict    *predictCall
	Run        *runCall
	Experiment *experimentCall
}

// A reply tells of a call's progress, or else ends it.
type reply struct {
	ID       int64     `json:"id"`
	Progress *progress `json:"progress,omitempty"`
	Answer   any       `json:"answer,omitempty"`
	Error    string    `json:"error,omitempty"`
	Kind     string    `json:"kind,omitempty"` // of the error
}

// A call is a request in progress.
type call struct {
	id     int64
	memory region
	cancel context.CancelFunc
}

type server struct {
	memory  *sharedFile
	engines *engines
	models  sync.Map // *potts.Model, by the call that made it
	calls   sync.Map // *call, by its number
	watch   watchers

	sending sync.Mutex
	replies *json.Encoder
}

// patience is how long calls get to clean up once the client has gone.
const patience = 2 * time.Second

// Serve answers a client until its tickets or ctx end. The caller should then exit.
func Serve(ctx context.Context, tickets io.Reader, replies io.Writer, memory *os.File, options potts.Options) error {
	s := &server{memory: &sharedFile{file: memory}, replies: json.NewEncoder(replies)}
	s.watch.send, options.Progress = s.send, s.watch.report
	s.engines = &engines{life: ctx, options: options}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() { cancel(s.listen(ctx, tickets)) }()
	<-ctx.Done()

	closed := make(chan struct{})
	go func() {
		s.engines.close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(patience):
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (s *server) listen(ctx context.Context, tickets io.Reader) error {
	for {
		var t ticket
		if err := binary.Read(tickets, binary.LittleEndian, &t); err != nil {
			return err
		}
		if t.Size == 0 {
			if running, ok := s.calls.Load(t.ID); ok {
				running.(*call).cancel()
			}
			continue
		}
		ctx, cancel := context.WithCancel(ctx)
		c := &call{id: t.ID, cancel: cancel}
		s.calls.Store(c.id, c)
		go func() {
			defer cancel()
			defer s.calls.Delete(c.id)
			answer, err := s.answer(ctx, c, t)
			s.end(c, answer, err)
		}()
	}
}

func (s *server) answer(ctx context.Context, c *call, t ticket) (_ any, err error) {
	c.memory, err = s.memory.region(t.Offset, t.Size)
	if err != nil {
		return nil, err
	}
	text, err := c.memory.bytes(t.From, t.To-t.From)
	if err != nil {
		return nil, err
	}
	var r request
	if err := json.Unmarshal(text, &r); err != nil {
		return nil, err
	}
	for _, model := range r.Forget {
		s.models.Delete(model)
	}
	// Paths hide in pipelines and options too, so the host follows the client from folder to folder.
	if r.Folder != "" {
		if err := os.Chdir(r.Folder); err != nil {
			return nil, err
		}
	}
	switch {
	case r.Check:
		_, err := s.engines.with(nil)
		return nil, err
	case r.Solve != nil:
		return s.solve(ctx, c, r.Solve)
	case r.Train != nil:
		return s.train(ctx, c, r.Train)
	case r.Load != nil:
		return s.load(c, r.Load)
	case r.Save != nil:
		return nil, s.save(r.Save)
	case r.Predict != nil:
		return s.predict(ctx, c, r.Predict)
	case r.Run != nil:
		return s.run(ctx, c, r.Run)
	case r.Experiment != nil:
		return s.experiment(ctx, c, r.Experiment)
	}
	return nil, errors.New("the request has no call that this potts knows; install the Python package and the programs together")
}

func (s *server) end(c *call, answer any, err error) {
	if err == nil {
		err = s.send(reply{ID: c.id, Answer: answer})
	}
	if err != nil {
		_ = s.send(failure(c.id, err)) // if the client has gone, so will its tickets
	}
}

func (s *server) send(r reply) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	return s.replies.Encode(r)
}

// failure has the kinds for which Python has exceptions of its own.
func failure(id int64, err error) reply {
	r := reply{ID: id, Error: err.Error(), Kind: "input"}
	_, tooLarge := errors.AsType[*potts.MemoryError](err)
	switch limit := limits.Explain(err); {
	case limit != nil:
		r.Error, r.Kind = limit.Error(), "host"
	case errors.Is(err, launch.ErrDied), errors.Is(err, potts.ErrClosed), errors.Is(err, context.Canceled):
		r.Kind = "host"
	case tooLarge:
		r.Kind = "budget"
	case errors.Is(err, fs.ErrNotExist):
		r.Kind = "missing"
	}
	return r
}
