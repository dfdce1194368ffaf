package sdk

import (
	"fmt"
	"runtime"
	"strings"
)

// guarded turns a stage's panic into an error, so that the plugin's other calls go on.
func guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v%s", cause, stageFrames())
		}
	}()
	return run()
}

// stageFrames is the panicking stack, less the frames of the runtime and of this package.
func stageFrames() (trace string) {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	own, _ := frames.Next()
	inSDK := strings.TrimSuffix(own.Function, "stageFrames")
	for frame, more := frames.Next(); more && frame.Function != inSDK+"guarded"; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, inSDK) && !strings.HasPrefix(frame.Function, "runtime.") {
			trace += fmt.Sprintf("\n  in %s, at %s:%d", frame.Function, frame.File, frame.Line)
		}
	}
	return trace
}
