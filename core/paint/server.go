package paint

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// page is built from web/src by `npm run build` in web.
//
//go:embed web/dist
var page embed.FS

// A Server shows a painter to browsers on this machine.
type Server struct {
	listener net.Listener
	routes   http.Handler
	// Every path starts with the secret. The ticket leads there, once.
	secret, ticket string
	ticketIsUsed   atomic.Bool
}

// Listen takes a port of the loopback interface, or a free one for 0.
func Listen(port int) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("cannot use port %d (%w); choose another with --port, or leave that out", port, err)
	}
	return &Server{listener: listener, secret: rand.Text(), ticket: rand.Text()}, nil
}

// Address is that of the page. Whoever has it, and can reach this machine's loopback, can paint.
func (s *Server) Address() string { return fmt.Sprintf("http://%s/%s/", s.listener.Addr(), s.secret) }

// Ticket is an address that leads to the page only once. It suits a
// browser's command line, which the machine's other users can read.
func (s *Server) Ticket() string { return fmt.Sprintf("http://%s/%s", s.listener.Addr(), s.ticket) }

// Close frees the port.
func (s *Server) Close() { _ = s.listener.Close() } // serving may have closed it

// Serve answers requests until ctx ends, and then waits for the strokes that are being saved.
func (s *Server) Serve(ctx context.Context, p *Painter) error {
	const patience, mostHeaderBytes = 10 * time.Second, 64 << 10
	s.routes = http.StripPrefix("/"+s.secret, p.routes())
	server := &http.Server{
		Handler: http.HandlerFunc(s.guard), ReadHeaderTimeout: patience, MaxHeaderBytes: mostHeaderBytes,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// A browser keeps spare connections open, which would hold up a longer wait.
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := server.Shutdown(ending); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

const mostBodyBytes = 1 << 20

// guard lets in only this machine's own page. A site that points its name at
// the loopback has another Host, and one that merely sends a request has another Origin.
func (s *Server) guard(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")

	first, _, hasMore := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	is := func(secret string) bool { return subtle.ConstantTimeCompare([]byte(first), []byte(secret)) == 1 }
	host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin")
	switch {
	case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host): // any port will do, since ssh may forward another
		http.Error(w, "potts paint answers only at 127.0.0.1 and localhost.", http.StatusForbidden)
	case origin != "" && origin != "http://"+r.Host:
		http.Error(w, "potts paint answers only its own page.", http.StatusForbidden)
	case is(s.secret) && hasMore:
		r.Body = http.MaxBytesReader(w, r.Body, mostBodyBytes)
		s.routes.ServeHTTP(w, r)
	case is(s.secret), is(s.ticket) && !s.ticketIsUsed.Swap(true):
		http.Redirect(w, r, "/"+s.secret+"/", http.StatusFound)
	default:
		http.Error(w, "Open the whole address that potts paint printed. It changes at each start.", http.StatusForbidden)
	}
}
