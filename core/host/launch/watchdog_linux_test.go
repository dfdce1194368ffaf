package launch

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestWatchdogTellsWorkFromSleep(t *testing.T) {
	for name, c := range map[string]struct{ script, verdict string }{
		"asleep":             {"sleep 1000", "did no work for 1s"},
		"a child that works": {"(while :; do :; done) & wait", "no answer for 2.5s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := &Process{child: child{cmd: exec.Command("sh", "-c", c.script), output: &tail{}, started: func() {}}}
			p.child.life, p.child.end = context.WithCancelCause(t.Context())
			isolate(p.child.cmd)
			if err := p.child.Start(t.Context()); err != nil {
				t.Fatal(err)
			}
			p.watch(silenceLimit{idle: time.Second, working: 2500 * time.Millisecond})
			<-p.child.gone
			if !strings.Contains(p.Ended().Error(), c.verdict) {
				t.Error(p.Ended())
			}
		})
	}
}
