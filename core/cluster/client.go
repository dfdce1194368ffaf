package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
)

// A Cluster is a Temporal task queue. What is left empty comes from Temporal's
// own environment variables and configuration file, and is loopback at last.
type Cluster struct {
	Profile, Address, Namespace string
	TLS                         *bool // if set, it overrides all else that turns TLS on or off
	Certificates                envconfig.ClientConfigTLS

	TaskQueue string
	// Silence is how long a worker may go without a heartbeat before its task is given to another.
	Silence time.Duration
	Log     io.Writer
}

func (c *Cluster) options() (client.Options, error) {
	profile, err := envconfig.LoadClientConfigProfile(envconfig.LoadClientConfigProfileOptions{ConfigFileProfile: c.Profile})
	if err != nil {
		return client.Options{}, err
	}
	profile.Address = cmp.Or(c.Address, profile.Address, client.DefaultHostPort)
	profile.Namespace = cmp.Or(c.Namespace, profile.Namespace, client.DefaultNamespace)
	if given := c.Certificates; c.TLS != nil || given.ClientCertPath+given.ClientKeyPath+given.ServerCACertPath+given.ServerName != "" {
		tls := cmp.Or(profile.TLS, &envconfig.ClientConfigTLS{})
		tls.Disabled, tls.ServerName = c.TLS != nil && !*c.TLS, cmp.Or(given.ServerName, tls.ServerName)
		tls.ClientCertPath, tls.ClientKeyPath = cmp.Or(given.ClientCertPath, tls.ClientCertPath), cmp.Or(given.ClientKeyPath, tls.ClientKeyPath)
		tls.ServerCACertPath, profile.TLS = cmp.Or(given.ServerCACertPath, tls.ServerCACertPath), tls
	}
	options, err := profile.ToClientOptions(envconfig.ToClientOptionsRequest{})
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(c.Log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	return options, err
}

func (c *Cluster) dial(ctx context.Context) (client.Client, error) {
	options, err := c.options()
	if err != nil {
		return nil, err
	}
	connection, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s (%w); name a server with --address or TEMPORAL_ADDRESS, or try one out with `temporal server start-dev`", options.HostPort, err)
	}
	return connection, nil
}

// newFolder names a job's folder, beside its results so that workers can reach it. It is made on the first write.
func newFolder(beside string) (folder, error) {
	path, err := filepath.Abs(filepath.Join(beside, ".potts-job-"+rand.Text()))
	return folder(path), err
}

func (f folder) remove() { _ = os.RemoveAll(string(f)) } // the results are elsewhere

// submit has the workers do the tasks in a folder, and calls done with each outcome as it appears.
func (c *Cluster) submit(ctx context.Context, connection client.Client, job folder, tasks int, done func(int, outcome)) error {
	if queue, err := connection.DescribeTaskQueue(ctx, c.TaskQueue, enums.TASK_QUEUE_TYPE_ACTIVITY); err == nil && len(queue.Pollers) == 0 {
		fmt.Fprintf(c.Log, "Waiting for a worker: start `potts-temporal worker --task-queue %s` on some machines.\n", c.TaskQueue)
	}
	options := client.StartWorkflowOptions{ID: filepath.Base(string(job))[1:], TaskQueue: c.TaskQueue}
	execution, err := connection.ExecuteWorkflow(ctx, options, workflowName, span{Folder: job, To: tasks, Silence: max(c.Silence, time.Second)})
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- execution.Get(ctx, nil) }()

	waiting := make([]int, tasks)
	for i := range waiting {
		waiting[i] = i
	}
	// Tasks start in order, so only the first of those that are left can have ended.
	collect := func(most int) {
		waiting = slices.DeleteFunc(waiting, func(i int) bool {
			most--
			if most < 0 {
				return false
			}
			found, err := load[outcome](job.outcome(i))
			if err == nil {
				done(i, found)
			}
			return err == nil
		})
	}
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ticks:
			collect(mostPending)
		case err := <-ended:
			if err != nil {
				return abandon(ctx, connection, options.ID, err)
			}
			// A network file system may remember for a while that a file was missing; listing its folder ends that.
			_, _ = os.ReadDir(string(job))
			collect(tasks)
			for _, i := range waiting {
				done(i, outcome{Failures: []string{fmt.Sprintf("task %d was tried %d times, and no worker finished it; see the workers' logs, and run the command again", i+1, attempts)}})
			}
			return nil
		}
	}
}

// abandon stops a workflow that the client no longer waits for, and returns the reason.
func abandon(ctx context.Context, connection client.Client, id string, reason error) error {
	if failure, ok := errors.AsType[*temporal.ApplicationError](reason); ok && isRefusal(reason) {
		return errors.New(failure.Message())
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = connection.TerminateWorkflow(ctx, id, "", "the client stopped") // failing that, its tasks find their folder gone
	return reason
}
