package cluster

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/potts/potts/core/dataset"
)

// simulate runs one history of the workflow.
func simulate(s span, do func(assignment) error) error {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute).SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
	env.RegisterWorkflowWithOptions(runTasks, workflow.RegisterOptions{Name: workflowName})
	env.RegisterActivityWithOptions(do, activity.RegisterOptions{Name: activityName})
	env.ExecuteWorkflow(workflowName, s)
	return env.GetWorkflowError()
}

func TestALongJobDoesEachTaskOnceInBoundedHistories(t *testing.T) {
	var mu sync.Mutex
	done := make([]int, tasksPerHistory+20)
	count := func(a assignment) error {
		mu.Lock()
		defer mu.Unlock()
		done[a.Task]++
		return nil
	}
	err := simulate(span{To: len(done)}, count)
	next, ok := errors.AsType[*workflow.ContinueAsNewError](err)
	if !ok || done[tasksPerHistory] != 0 {
		t.Fatalf("the first history did not end at its limit: %v", err)
	}
	var rest span
	if err := errors.Join(converter.GetDefaultDataConverter().FromPayloads(next.Input, &rest), simulate(rest, count)); err != nil {
		t.Fatal(err)
	}
	if slices.Min(done) != 1 || slices.Max(done) != 1 {
		t.Errorf("tasks were done %d to %d times", slices.Min(done), slices.Max(done))
	}
}

func TestOnlyARefusalEndsTheJob(t *testing.T) {
	if err := simulate(span{To: 3}, func(assignment) error { return io.ErrUnexpectedEOF }); err != nil {
		t.Errorf("failed tasks gave %v", err)
	}
	if err := simulate(span{To: 3}, func(assignment) error { return refuse(io.ErrUnexpectedEOF) }); !isRefusal(err) {
		t.Errorf("a refusal gave %v", err)
	}
}

func TestShardsHoldEveryImageOnce(t *testing.T) {
	for images, want := range map[int]int{1: 1, 20: 20, 320: 32, 1_000_000: 1000} {
		shards := cut(slices.Repeat([]*dataset.Example{{Width: 320, Height: 213}}, images))
		if len(shards) != want || len(slices.Concat(shards...)) != images {
			t.Errorf("%d images gave %d shards with %d in all", images, len(shards), len(slices.Concat(shards...)))
		}
	}
}

func TestConnectionFollowsTemporalsConventions(t *testing.T) {
	t.Setenv("TEMPORAL_CONFIG_FILE", t.TempDir()+"/none.toml")
	check := func(c Cluster, address, namespace string, tls bool) {
		t.Helper()
		c.Log = io.Discard
		got, err := c.options()
		if err != nil || got.HostPort != address || got.Namespace != namespace || (got.ConnectionOptions.TLS != nil) != tls {
			t.Errorf("got %s, %s, TLS %v, %v", got.HostPort, got.Namespace, got.ConnectionOptions.TLS != nil, err)
		}
	}
	t.Setenv("TEMPORAL_ADDRESS", "")
	t.Setenv("TEMPORAL_NAMESPACE", "")
	check(Cluster{}, "localhost:7233", "default", false)
	t.Setenv("TEMPORAL_ADDRESS", "127.0.0.1:1")
	t.Setenv("TEMPORAL_NAMESPACE", "lab")
	check(Cluster{}, "127.0.0.1:1", "lab", false)
	check(Cluster{Address: "127.0.0.1:2", TLS: new(true)}, "127.0.0.1:2", "lab", true)
	t.Setenv("TEMPORAL_TLS", "true")
	check(Cluster{Namespace: "other"}, "127.0.0.1:1", "other", true)
}

func TestALateOutcomeDoesNotBringTheJobsFolderBack(t *testing.T) {
	job := folder(t.TempDir())
	if err := errors.Join(save(job.task(0), task{}), job.report(0, outcome{})); err != nil {
		t.Fatal(err)
	}
	job.remove()
	err := job.report(0, outcome{})
	if _, missing := os.Stat(string(job)); err == nil || missing == nil {
		t.Errorf("reporting gave %v, and the folder %v", err, missing)
	}
}
