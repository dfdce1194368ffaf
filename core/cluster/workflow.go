// Package cluster spreads a batch of predictions, or an experiment's rows, over
// workers on Temporal. Only potts-temporal links it.
//
// Temporal carries a folder's path and task numbers, and nothing else. The client
// writes each task to that folder on the shared file system, and a worker
// writes its outcome beside it. So no payload grows with the data.
package cluster

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The names under which the workflow and its activity are registered. They carry the job format's version.
const (
	workflowName = "potts.v1.Spread"
	activityName = "potts.v1.Task"
)

const (
	// mostPending is well below Temporal's limit of 2,000 pending activities.
	mostPending = 500
	// tasksPerHistory keeps a history, at six events a task, below the 10,240 at which Temporal warns.
	tasksPerHistory = 1500

	attempts = 5
	// longestTask only ends a task whose worker is alive and stuck: heartbeats find dead ones.
	longestTask = 7 * 24 * time.Hour
)

// A span is the tasks [From, To) of the job in a folder.
type span struct {
	Folder   folder
	From, To int
	// Silence is how long a worker may go without a heartbeat before its task is given to another.
	Silence time.Duration
}

// An assignment is one task of the job in a folder.
type assignment struct {
	Folder folder
	Task   int
}

// runTasks runs one activity for each task, and starts a fresh history whenever one grows long.
func runTasks(ctx workflow.Context, s span) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestTask, HeartbeatTimeout: s.Silence,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: attempts},
	})
	end := min(s.To, s.From+tasksPerHistory)
	ended, pending := workflow.NewSelector(ctx), 0
	var failure error
	for failure == nil && (s.From < end || pending > 0) {
		if s.From == end || pending == mostPending {
			ended.Select(ctx)
			continue
		}
		ended.AddFuture(workflow.ExecuteActivity(ctx, activityName, assignment{s.Folder, s.From}), func(f workflow.Future) {
			pending--
			// A task that kills every worker that tries it is left without an
			// outcome, which the client reports. The others go on.
			if err := f.Get(ctx, nil); isRefusal(err) || temporal.IsCanceledError(err) {
				failure = err
			}
		})
		s.From, pending = s.From+1, pending+1
	}
	if failure == nil && s.From < s.To {
		return workflow.NewContinueAsNewError(ctx, workflowName, s)
	}
	return failure
}
