package e2e

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/potts/potts/internal/testenv"
)

// An operator is a user with a task queue on a real Temporal server.
type operator struct {
	user
	program string
	flags   []string
}

func newOperator(t *testing.T, scenes string) operator {
	t.Helper()
	address := os.Getenv("POTTS_TEST_TEMPORAL")
	if address == "" {
		t.Skip("run `temporal server start-dev`, and set POTTS_TEST_TEMPORAL to its address")
	}
	program := filepath.Join(testenv.Build(t, "temporal", "./cmd/potts-temporal"), "potts-temporal")
	return operator{newUser(t, scenes), program, []string{"--address", address, "--task-queue", rand.Text(), "--heartbeat-timeout", "4s"}}
}

func (o operator) start(log string, args ...string) *exec.Cmd {
	o.Helper()
	command := o.command()
	command.Path, command.Args = o.program, append(append([]string{o.program, "--plugins", o.bin}, o.flags...), args...)
	output, err := os.Create(o.path(log))
	o.check(err)
	command.Stdout, command.Stderr = output, output
	o.check(command.Start())
	o.Cleanup(func() { _, _, _ = command.Process.Kill(), command.Wait(), output.Close() })
	return command
}

// withAWorkerKilled runs a client against two workers, and kills one in the middle of a task.
func (o operator) withAWorkerKilled(args ...string) string {
	o.Helper()
	doomed := o.start("doomed.log", "worker", "--threads", "1")
	client := o.start("client.log", args...)
	for deadline := time.Now().Add(2 * time.Minute); bytes.Count(o.read("doomed.log"), []byte("Task ")) < 2; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			o.Fatalf("no work came:\n%s\n%s", o.read("doomed.log"), o.read("client.log"))
		}
	}
	o.start("survivor.log", "worker", "--threads", "1")
	o.check(doomed.Process.Kill())
	if err := client.Wait(); err != nil {
		o.Fatalf("%v\n%s", err, o.read("client.log"))
	}
	o.says(string(o.read("survivor.log")), "Task ")
	return string(o.read("client.log"))
}

func TestWorkersPredictAsOneMachineDoes(t *testing.T) {
	o := newOperator(t, "count=24,width=400,height=300,classes=2")
	o.potts("run", "drf", "--data", data, "--out", "model")
	args := []string{"predict", "model/model.potts", "data/images", "--areas", "--masks", "--out"}
	o.potts(append(args, "local")...)
	o.withAWorkerKilled(append(args, "spread")...)
	o.sameFiles("local", "spread")

	o.write("data/images/cut.png", o.read("data/images/" + o.named("test", 0))[:5000])
	if again := o.start("again.log", append(args, "spread")...); again.Wait() == nil {
		t.Error("a damaged image went unnoticed")
	}
	o.says(string(o.read("again.log")), "Labelled 0 images", "24 more", "cut.png")
}

func TestWorkersFillTheTableOfOneMachine(t *testing.T) {
	o := newOperator(t, small)
	o.write("rows.yaml", []byte(`base: drf
rows:
  drf: {}
  ising: {potentials.smooth: {use: ising}}
  cut: {solver: {use: mincut}, potentials.smooth: {use: ising}}
  logistic: {output: site, score.false_positives: drf}
`))
	args := []string{"run", "rows.yaml", "--data", data, "--no-cache", "--out"}
	o.potts(append(args, "local")...)
	o.withAWorkerKilled(append(args, "spread")...)
	for _, row := range []string{"drf", "ising", "cut", "logistic"} {
		o.sameFiles("local/"+row+"/predictions", "spread/"+row+"/predictions")
	}
	if local, spread := o.read("local/table.md"), o.read("spread/table.md"); !bytes.Equal(local, spread) {
		t.Errorf("the tables differ:\n%s\n%s", local, spread)
	}
}

func TestWorkersTakeNamesThatAreNotUTF8(t *testing.T) {
	o := newOperator(t, small)
	const folder = "donn\xe9es"
	if err := os.Rename(o.path("data"), o.path(folder)); err != nil {
		t.Skip("this file system takes only UTF-8:", err)
	}
	o.start("worker.log", "worker")
	spread := func(args ...string) {
		if err := o.start("client.log", args...).Wait(); err != nil {
			t.Fatalf("%v\n%s", err, o.read("client.log"))
		}
	}
	spread("run", "drf", "--data", folder, "--out", folder+"/run")
	o.write("photos/caf\xe9.png", o.read(folder+"/images/synthetic_0000.png"))
	o.potts("predict", folder+"/run/model.potts", "photos", "--out", "local")
	spread("predict", folder+"/run/model.potts", "photos", "--out", folder+"/spread")
	if !bytes.Equal(o.read("local/caf\xe9.png"), o.read(folder+"/spread/caf\xe9.png")) {
		t.Error("the labels differ")
	}
}

func TestAWorkerWithOtherPluginsRefuses(t *testing.T) {
	o := newOperator(t, small)
	o.potts("run", "drf", "--data", data, "--out", "model")
	other := o
	other.bin = o.path("other")
	o.check(os.CopyFS(other.bin, os.DirFS(o.bin)))
	o.write("other/potts-plugin-solvers", append(o.read("other/potts-plugin-solvers"), 0))
	other.start("worker.log", "worker")
	if o.start("client.log", "predict", "model/model.potts", "data/images", "--out", "out").Wait() == nil {
		t.Error("the work was done")
	}
	o.says(string(o.read("client.log")), "refuses", "potts-plugin-solvers differs")
	if written := o.files("out"); len(written) > 0 {
		t.Errorf("%d files were written", len(written))
	}
}
