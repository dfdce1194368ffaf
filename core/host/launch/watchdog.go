package launch

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"github.com/potts/potts/sdk/protocol"
)

// TimeoutVariable names the environment variable through which users set [Options].Timeout.
const TimeoutVariable = "POTTS_PLUGIN_TIMEOUT"

// A silenceLimit is how long a plugin may stay silent while the host waits for it.
// One that uses no processor time is stuck, and can be given up on long before
// one that may be honestly at work on a slow machine.
type silenceLimit struct{ idle, working time.Duration }

var (
	starting  = silenceLimit{3 * time.Second, 30 * time.Second}
	computing = silenceLimit{30 * time.Second, time.Hour}
	fitting   = silenceLimit{30 * time.Second, 24 * time.Hour}
)

const tick = 250 * time.Millisecond

// watch ends the process if stop is not called in time. It counts ticks and
// reads no clock, so that time for which the host was suspended is left out.
func (p *Process) watch(limit silenceLimit) (stop func() bool) {
	if p.timeout > 0 {
		limit = silenceLimit{p.timeout, p.timeout}
	}
	var answered atomic.Bool
	timer := time.AfterFunc(tick, func() {
		var idle time.Duration
		activity := activity{group: p.ID()}
		for silent := tick; !answered.Load() && p.Ended() == nil; silent += tick {
			if silent%time.Second == 0 {
				idle += time.Second
				if activity.seen() {
					idle = 0
				}
			}
			if silent >= limit.working {
				p.hung(fmt.Sprintf("it gave no answer for %v", limit.working))
			} else if idle >= limit.idle {
				p.hung(fmt.Sprintf("it gave no answer and did no work for %v", limit.idle))
			}
			time.Sleep(tick)
		}
	})
	return func() bool {
		answered.Store(true)
		return timer.Stop()
	}
}

// Working reports whether the process can be seen to use the processor, over a moment.
func (p *Process) Working() bool {
	activity := activity{group: p.ID()}
	activity.seen()
	time.Sleep(20 * time.Millisecond)
	return activityIsVisible && activity.seen()
}

func (p *Process) hung(evidence string) {
	p.child.end(fmt.Errorf("the plugin hangs: %s (if it needs longer, set %s to a time such as 2h)", evidence, TimeoutVariable))
}

func (p *Process) watchCall(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	limit := starting
	if describe, ok := request.(*protocol.DescribeRequest); ok && describe.Stage != nil {
		limit = computing // it prepares the stage
	}
	defer p.watch(limit)()
	return invoke(ctx, method, request, reply, conn, options...)
}

func (p *Process) watchStream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, ok := p.child.direct.Open(ctx, method)
	if !ok {
		var err error
		stream, err = open(ctx, desc, conn, method, options...)
		if err != nil {
			return nil, err
		}
	}
	switch method {
	case protocol.Stages_Fit_FullMethodName:
		return watchedStream{stream, p, fitting}, nil
	case protocol.Stages_Forward_FullMethodName, protocol.Stages_Backward_FullMethodName:
		return watchedStream{stream, p, computing}, nil
	}
	return stream, nil // one of go-plugin's own, which are silent for good
}

type watchedStream struct {
	grpc.ClientStream
	process *Process
	limit   silenceLimit
}

func (s watchedStream) SendMsg(message any) error {
	defer s.process.watch(s.limit)()
	return s.ClientStream.SendMsg(message)
}

func (s watchedStream) RecvMsg(message any) error {
	defer s.process.watch(s.limit)()
	return s.ClientStream.RecvMsg(message)
}
