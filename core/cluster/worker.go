package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/discover"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/core/run"
)

// Work does tasks, one at a time with all of env's threads, until ctx ends.
// It runs only env's plugins: a job names stages, never programs.
func (c *Cluster) Work(ctx context.Context, env run.Env) error {
	// By the first task, an upgrade may have replaced the file that this process came from.
	if _, err := cache.Program(); err != nil {
		return err
	}
	connection, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	fatal := make(chan error, 1)
	w := worker.New(connection, c.TaskQueue, worker.Options{
		MaxConcurrentActivityExecutionSize: 1, DisableEagerActivities: true,
		WorkerStopTimeout: time.Minute, BackgroundActivityContext: ctx,
		DeadlockDetectionTimeout: time.Minute, // the usual second is too short on cores that a task keeps busy
		// Heartbeats bring the news of a Ctrl-C, and would be held back for most of their timeout.
		MaxHeartbeatThrottleInterval: 2 * time.Second,
		OnFatalError:                 func(err error) { fatal <- err },
	})
	w.RegisterWorkflowWithOptions(runTasks, workflow.RegisterOptions{Name: workflowName})
	w.RegisterActivityWithOptions(func(ctx context.Context, a assignment) error {
		return c.do(ctx, env, a)
	}, activity.RegisterOptions{Name: activityName})
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()
	fmt.Fprintf(c.Log, "Waiting for work on the task queue %s\n", c.TaskQueue)
	select {
	case <-ctx.Done():
		return nil
	case err := <-fatal:
		return err
	}
}

func (c *Cluster) do(ctx context.Context, env run.Env, a assignment) error {
	job := a.Folder
	t, err := load[task](job.task(a.Task))
	if err != nil {
		return refuse(fmt.Errorf("it cannot read the job, which must be on a shared file system at the same path: %w", err))
	}
	if err := t.Needs.check(env.Host); err != nil {
		return refuse(fmt.Errorf("%w; install the same programs on every machine, and restart the workers", err))
	}
	fmt.Fprintf(c.Log, "Task %d of %s\n", a.Task+1, job)
	defer beat(ctx)()

	var done outcome
	if t.Shard != nil {
		done, err = t.Shard.label(ctx, env.Engine, job)
	} else {
		done, err = t.Row.run(ctx, env, job.pipeline(a.Task))
	}
	// An earlier attempt, given up for dead, may still hold the folder.
	if ctx.Err() != nil || errors.Is(err, run.ErrBusy) {
		return errors.Join(err, ctx.Err())
	}
	if err != nil {
		done.Failures = append(done.Failures, err.Error())
	}
	return job.report(a.Task, done)
}

func refuse(reason error) error {
	machine, _ := os.Hostname() // it only helps to find the worker
	message := fmt.Sprintf("the worker on %s (process %d) refuses the work: %v", machine, os.Getpid(), reason)
	return temporal.NewNonRetryableApplicationError(strings.ToValidUTF8(message, "\uFFFD"), refusal, nil)
}

// beat sends heartbeats until the function that it returns is called. They also bring news of cancellation.
func beat(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for ticks := time.Tick(activity.GetInfo(ctx).HeartbeatTimeout / 8); ; {
			select {
			case <-ticks:
				activity.RecordHeartbeat(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}

func (s *shard) label(ctx context.Context, engine *exec.Engine, job folder) (outcome, error) {
	m, err := model.Load(job.model())
	if err != nil {
		return outcome{}, err
	}
	m.Moved = s.Moved
	inputs, failures := dataset.Relist(s.Images, m.Reading())
	summary, err := predict.RunShare(ctx, engine, predict.Options{Model: m, Out: s.Out, Extras: s.Extras}, inputs)
	done := outcome{Labelled: summary.Labelled, Skipped: summary.Skipped, Areas: summary.Areas}
	for _, failure := range append(failures, summary.Failures...) {
		done.Failures = append(done.Failures, failure.Error())
	}
	return done, err
}

func (r *row) run(ctx context.Context, env run.Env, file string) (outcome, error) {
	source, err := pipeline.Load(file, nil)
	if err != nil {
		return outcome{}, err
	}
	source.Name = r.Name
	p, err := source.Resolve(catalog.Installed{Host: env.Host})
	if err != nil {
		return outcome{}, err
	}
	data, err := discover.Open(p.Data, p.SplitSeed())
	if err == nil {
		data, err = p.Split(data)
	}
	if err != nil {
		return outcome{}, err
	}
	data.Name = r.DataName
	if !r.Cache {
		env.Cache = nil
	}
	// The last attempt may have finished, and died before it could say so.
	if activity.GetInfo(ctx).Attempt > 1 {
		if err := run.Reopen(r.Out); err != nil {
			return outcome{}, err
		}
	}
	prepared, err := run.Prepare(ctx, env, run.Spec{Pipeline: p, Data: data, Split: r.Split, Out: r.Out})
	if err != nil {
		return outcome{}, err
	}
	found, err := prepared.Execute(ctx)
	return outcome{Reused: found != nil && found.Reused}, err
}
