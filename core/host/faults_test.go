package host_test

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/potts/potts/core/conform"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
)

func TestFaultsInACallAreNamed(t *testing.T) {
	h := open(t, faultyFolder(t))
	for fault, cause := range map[string][]string{
		"panic":           {"on b.png: panic: out of cheese", "main.go:"},
		"crash":           {"died (exit status 2)", "| panic: out of cheese"},
		"exit":            {"died (exit status 3)", "| about to misbehave"},
		"flood and exit":  {"died", "| [2Jlast words"},
		"nan":             {"on b.png: its field holds NaN"},
		"shape":           {"on b.png: its field has the wrong shape"},
		"wild handle":     {"on b.png: a handle is out of range"},
		"unbacked handle": {"on b.png: a handle is out of range"},
		"foreign handle":  {"on b.png: a handle is out of range"},
		"no output":       {"on b.png: it gave no output"},
		"greed":           {"no room"},
		"out of turn":     {"out of turn"},
	} {
		t.Run(fault, func(t *testing.T) {
			err := run(t.Context(), h, fault, "")
			wantError(t, err, append(cause, "features faulty (potts-plugin-faulty)", "b.png")...)
			if err != nil && len(err.Error()) > 8000 {
				t.Errorf("the error has %d bytes", len(err.Error()))
			}
			must(t, run(t.Context(), h, "", ""))
		})
	}
}

// With the socket closed, the SDK is like a plugin that knows nothing of it.
func TestCallsGoOverGRPCUnlessThePluginGreets(t *testing.T) {
	target, folder := filepath.Join(faultyFolder(t), "potts-plugin-faulty"), t.TempDir()
	script(t, folder, "plain", `eval "exec $POTTS_SOCKET>&-"; exec '`+target+"'")
	h := open(t, folder)
	must(t, run(t.Context(), h, "", ""))
	wantError(t, run(t.Context(), h, "exit", ""), "died (exit status 3)", "| about to misbehave")
}

func TestFloodOfOutputIsHarmless(t *testing.T) {
	must(t, run(t.Context(), open(t, faultyFolder(t)), "flood", ""))
}

func TestKilledPluginIsRestartedWithTheSameResult(t *testing.T) {
	notes := t.TempDir()
	stage, fitted, err := fit(t.Context(), open(t, faultyFolder(t)), "killed once", notes)
	must(t, err)
	var calls sync.WaitGroup
	for _, name := range []string{"a.png", "b.png", "c.png", "d.png"} {
		calls.Go(func() {
			for range 20 {
				if err := forward(t.Context(), stage, fitted, name); err != nil {
					t.Error(err)
				}
			}
		})
	}
	calls.Wait()
	if awaitNote(t, notes, "fit") == awaitNote(t, notes, "forward") {
		t.Error("one process died twice")
	}
}

func TestFaultsAtTheStart(t *testing.T) {
	cases := map[string][]string{
		"version": {"built for version 1 of the plugin protocol", "rebuild"},
		"exit":    {"did not start", "exit status 2", "| no licence"},
		"twins":   {`features stage "faulty" twice`},
	}
	if runtime.GOOS == "linux" { // elsewhere an idle plugin is given as long as a busy one
		cases["sleep"] = []string{"hangs", "did no work for 3s", "| waiting for ever"}
	}
	for fault, cause := range cases {
		t.Run(fault, func(t *testing.T) {
			t.Setenv("FAULT", fault)
			wantError(t, run(t.Context(), open(t, faultyFolder(t)), "", ""), append(cause, "potts-plugin-faulty")...)
		})
	}
}

func TestPrintingBeforeTheHandshakeIsHarmless(t *testing.T) {
	t.Setenv("FAULT", "chatter")
	must(t, run(t.Context(), open(t, faultyFolder(t)), "", ""))
}

func TestHangingCallIsEnded(t *testing.T) {
	folder := faultyFolder(t)
	t.Setenv("POTTS_PLUGIN_TIMEOUT", "1500ms")
	h := open(t, folder)
	wantError(t, run(t.Context(), h, "spin", ""), "features faulty", "b.png", "hangs", "1.5s", "POTTS_PLUGIN_TIMEOUT", "| about to misbehave")
	must(t, run(t.Context(), h, "", ""))
}

// TestAsHost is the host that other tests start and kill.
func TestAsHost(t *testing.T) {
	if os.Getenv("HOST_NOTES") == "" {
		t.Skip("only run by other tests")
	}
	t.Fatal(run(t.Context(), open(t, os.Getenv("HOST_PLUGINS")), "child", os.Getenv("HOST_NOTES")))
}

// awaitNote returns the process identifier that the plugin writes under that name.
func awaitNote(t *testing.T, notes, name string) int {
	for range 3000 {
		text, _ := os.ReadFile(filepath.Join(notes, name))
		if pid, err := strconv.Atoi(string(text)); err == nil {
			return pid
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("the plugin left no note %q", name)
	return 0
}

func TestIgnoredCancellationHoldsNothingUp(t *testing.T) {
	h, notes := open(t, faultyFolder(t)), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		awaitNote(t, notes, "busy")
		cancel()
	}()
	if err := run(ctx, h, "spin", notes); err != context.Canceled { //nolint:errorlint // it must come untouched
		t.Errorf("got %v", err)
	}
	if runtime.GOOS == "linux" && !h.Plugins()[0].Working() {
		t.Error("a spinning plugin was not seen to work")
	}
	h.Close()
	wantError(t, run(t.Context(), h, "", ""), "closed")
}

func TestFaultOfTheDataIsNotThePlugins(t *testing.T) {
	stage, unreadable := open(t, faultyFolder(t)).Stages()[0], errors.New("x.png is unreadable")
	err := stage.Call(t.Context(), func(ctx context.Context, conn *remote.Conn) error {
		_, _, err := conn.Fit(ctx, remote.NewStage(stage.Info, "", nil, nil), remote.Training{
			Pass: func(*protocol.Pull) iter.Seq2[remote.Batch, error] {
				return func(yield func(remote.Batch, error) bool) { yield(remote.Batch{}, unreadable) }
			},
		})
		return err
	})
	if !errors.Is(err, unreadable) || err.Error() != unreadable.Error() {
		t.Errorf("got %v", err)
	}
}

func TestUnreadableStateIsReported(t *testing.T) {
	h := open(t, faultyFolder(t))
	stage := h.Stages()[0]
	older, err := remote.NewStage(stage.Info, "", nil, nil).Fitted(h.Arena().NewScope(), "", []byte("not what Fit wrote"))
	must(t, err)
	err = forward(t.Context(), stage, older, "a.png")
	wantError(t, err, "features faulty", "cannot read its saved state", "train the model again")
	if _, ok := errors.AsType[*remote.Failure](err); !ok {
		t.Error("the error is no Failure")
	}
}

func TestSuiteFindsStateThatARestartLoses(t *testing.T) {
	stage := open(t, faultyFolder(t)).Stages()[0]
	for _, verdict := range conform.Run(t.Context(), stage.Plugin, stage.Info, conform.Config{Options: `{"fault": "forgetful"}`}) {
		if verdict.Check == "restart" {
			wantError(t, verdict.Err, "after a restart")
			return
		}
		must(t, verdict.Err)
	}
	t.Error("the restart was not checked")
}
