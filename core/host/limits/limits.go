// Package limits keeps potts within the limits that the system sets on a process,
// and names the limit when one is in the way.
//
// The Go runtime ends with a dump, and no error, if it is refused memory or a
// thread. So those limits must be checked before the work begins.
package limits

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
)

// An Error is a fault of the machine's settings, and not of a pipeline, a plugin or the
// data. Its one line has the cause and the remedy, and needs no other context.
type Error string

func (e Error) Error() string { return string(e) }

// Errorf formats an [Error].
func Errorf(format string, values ...any) error { return Error(fmt.Sprintf(format, values...)) }

// A resource is something that the system limits.
type resource struct {
	name  string // as a message names it
	flag  string // of the shell's ulimit
	unit  int    // that ulimit counts in
	limit func() (most int, limited bool)

	errno    syscall.Errno // of a call that is refused it
	symptoms []string      // in the last words of a program that is refused it
}

var (
	addressSpace = resource{"memory", "-v", 1 << 10, addressSpaceLimit, syscall.ENOMEM,
		[]string{"out of memory", "cannot allocate memory", "failed to reserve", "memoryerror", "failed to map segment"}}
	openFiles = resource{"open files", "-n", 1, openFilesLimit, syscall.EMFILE, []string{"too many open files"}}
	threads   = resource{"processes and threads", "-u", 1, threadsLimit, syscall.EAGAIN,
		[]string{"failed to create new os thread", "pthread_create failed", "can't start new thread"}}
	fileSize = resource{"the size of a file", "-f", 1 << 10, fileSizeLimit, syscall.EFBIG, nil}

	resources = []resource{addressSpace, openFiles, threads, fileSize}
)

// tooLow is the error for a limit that is below what is needed. otherwise is a further remedy.
func (r resource) tooLow(needed int, otherwise string) error {
	most, _ := r.limit()
	return Errorf("the system's limit on %s is too low (ulimit %s is %d); raise it to %d or more%s",
		r.name, r.flag, most/r.unit, (needed+r.unit-1)/r.unit, otherwise)
}

func (r resource) reached() error {
	most, _ := r.limit()
	return Errorf("the system's limit on %s was reached (ulimit %s is %d); raise it", r.name, r.flag, most/r.unit)
}

// Explain returns the [Error] that is behind err, or nil if there is none.
func Explain(err error) error {
	if known, ok := errors.AsType[Error](err); ok {
		return known
	}
	for _, r := range resources {
		if _, limited := r.limit(); limited && errors.Is(err, r.errno) {
			return r.reached()
		}
	}
	return nil
}

// ExplainOutput returns the [Error] that the last output of a dead program shows, or nil.
func ExplainOutput(output string) error {
	output = strings.ToLower(output)
	for _, r := range resources {
		_, limited := r.limit()
		for _, symptom := range r.symptoms {
			if limited && strings.Contains(output, symptom) {
				return r.reached()
			}
		}
	}
	return nil
}
