package host_test

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

const features = protocol.Kind_KIND_FEATURES

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got: %v", part, err)
		}
	}
}

// faultyFolder builds the faulty plugin, and gives the test a cache of its own.
func faultyFolder(t testing.TB) string {
	folder := testenv.Build(t, "faulty", "./sdk/internal/testdata/potts-plugin-faulty")
	t.Setenv("POTTS_CACHE_DIR", t.TempDir())
	t.Setenv("POTTS_PLUGIN_PATH", "")
	return folder
}

func open(t testing.TB, folders ...string) *host.Host {
	t.Helper()
	h, err := host.Open(t.Context(), host.Config{Folders: folders, Threads: 1})
	must(t, err)
	t.Cleanup(h.Close)
	return h
}

// script writes a plugin for the shell.
func script(t *testing.T, folder, name, body string) string {
	testenv.SkipOnWindows(t, "the plugin is a shell script")
	path := filepath.Join(folder, "potts-plugin-"+name)
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func examples(names ...string) (batch []wire.Example) {
	for _, name := range names {
		in := raster.Field{Lattice: raster.Lattice{Frame: raster.WholeFrame(3, 1), Cell: 1}, Channels: 1, Data: []float32{1, 2, 3}}
		batch = append(batch, wire.Example{Name: name, Frame: in.Frame, Inputs: []raster.Field{in}})
	}
	return batch
}

// fit fits the faulty stage on two images, after which it doubles its input.
func fit(ctx context.Context, h *host.Host, fault, notes string) (stage *host.Provider, fitted *remote.Stage, err error) {
	stage, err = h.Find(features, "faulty")
	if err != nil {
		return nil, nil, err
	}
	fresh := remote.NewStage(stage.Info, fmt.Sprintf(`{"fault": %q, "victim": "b.png", "notes": %q}`, fault, notes), nil, nil)
	training := remote.Training{Pass: func(*protocol.Pull) iter.Seq2[remote.Batch, error] {
		return func(yield func(remote.Batch, error) bool) {
			_ = yield(remote.Batch{Examples: examples("x.png")}, nil) && yield(remote.Batch{Examples: examples("y.png")}, nil)
		}
	}}
	err = stage.Call(ctx, func(ctx context.Context, conn *remote.Conn) error {
		found, _, err := conn.Fit(ctx, fresh, training)
		if err == nil {
			fitted, err = fresh.Fitted(h.Arena().NewScope(), found.Options, found.State)
		}
		return err
	})
	return stage, fitted, err
}

func forward(ctx context.Context, stage *host.Provider, fitted *remote.Stage, names ...string) error {
	return stage.Call(ctx, func(ctx context.Context, conn *remote.Conn) error {
		scope := conn.Arena.NewScope()
		defer scope.Release()
		results, _, err := conn.Forward(ctx, scope, fitted, remote.Request{Examples: examples(names...)})
		for _, result := range results {
			if got := result.Output.Field.Data; !slices.Equal(got, []float32{2, 4, 6}) {
				return fmt.Errorf("wrong result: %v", got)
			}
		}
		return err
	})
}

// run fits the stage and runs it on a.png, and on b.png, where it misbehaves.
func run(ctx context.Context, h *host.Host, fault, notes string) error {
	stage, fitted, err := fit(ctx, h, fault, notes)
	if err != nil {
		return err
	}
	return forward(ctx, stage, fitted, "a.png", "b.png")
}

func TestDescriptionsAreRememberedUntilThePluginChanges(t *testing.T) {
	folder, target := t.TempDir(), filepath.Join(faultyFolder(t), "potts-plugin-faulty")
	path := script(t, folder, "wrapper", "exec '"+target+"' # one")
	digest := func(h *host.Host) string {
		digest, err := h.Plugins()[0].Digest()
		must(t, err)
		return digest
	}
	cold, warm := open(t, folder), open(t, folder)
	if cold.Startup() == 0 || warm.Startup() != 0 || len(warm.Stages()) != 1 || digest(cold) != digest(warm) {
		t.Errorf("start-up took %v and then %v, for %d stages", cold.Startup(), warm.Startup(), len(warm.Stages()))
	}
	must(t, run(t.Context(), warm, "", ""))

	before := digest(warm)
	script(t, folder, "wrapper", "exec '"+target+"' # two, and longer")
	if changed := open(t, folder); changed.Startup() == 0 || digest(changed) == before {
		t.Errorf("the change to %s went unnoticed", path)
	}

	memos, _ := filepath.Glob(filepath.Join(host.CacheDir(), "plugins", "*.description"))
	content, err := os.ReadFile(memos[0])
	must(t, err)
	must(t, os.WriteFile(memos[0], []byte(strings.ReplaceAll(string(content), "faulty", "fruity")), 0o600))
	must(t, run(t.Context(), open(t, folder), "", ""))

	t.Setenv("POTTS_CACHE_DIR", filepath.Join(path, "below a file"))
	must(t, run(t.Context(), open(t, folder), "", ""))
}

func TestWherePluginsAreFound(t *testing.T) {
	folder := faultyFolder(t)
	t.Chdir(folder)
	t.Setenv("POTTS_PLUGIN_PATH", string(filepath.ListSeparator)+filepath.Join(folder, "gone"))
	_, err := open(t).Find(features, "faulty")
	wantError(t, err, "no plugins were found", "--plugins")

	t.Setenv("POTTS_PLUGIN_PATH", folder)
	h := open(t, ".", folder)
	if len(h.Plugins()) != 1 {
		t.Errorf("one file named three times gave %d plugins", len(h.Plugins()))
	}
	_, err = h.Find(features, "fualty")
	wantError(t, err, `did you mean "faulty"?`)
	_, err = h.Find(protocol.Kind_KIND_SOLVER, "faulty")
	wantError(t, err, `"faulty" is a features stage`)

	_, err = host.Open(t.Context(), host.Config{Folders: []string{"gone"}})
	wantError(t, err, "gone", "no such folder")

	other := t.TempDir()
	twin := script(t, other, "twin", "exec '"+h.Plugins()[0].Path+"'")
	_, err = open(t, other).Find(features, "faulty")
	wantError(t, err, "two plugins", twin, h.Plugins()[0].Path)
}

func TestBrokenPluginsStopOnlyThoseWhoNeedThem(t *testing.T) {
	folder := t.TempDir()
	script(t, folder, "script", "echo no such module >&2; exit 1")
	must(t, os.WriteFile(filepath.Join(folder, "potts-plugin-garbage"), []byte{0, 1, 2}, 0o700))
	must(t, os.WriteFile(filepath.Join(folder, "potts-plugin-locked"), nil, 0o600))
	must(t, os.WriteFile(filepath.Join(folder, "potts-plugin-source.go"), nil, 0o600))
	h := open(t, folder, faultyFolder(t))
	must(t, run(t.Context(), h, "", ""))
	_, err := h.Find(features, "mine")
	wantError(t, err, "potts-plugin-script", "no such module", "potts-plugin-garbage", "format", "potts-plugin-locked", "permission")
	if len(h.Plugins()) != 4 {
		t.Errorf("found %d plugins, want 4", len(h.Plugins()))
	}
}

func TestFailedPluginIsAskedAgainOnlyWhenItMayBeNeeded(t *testing.T) {
	working, folder := faultyFolder(t), t.TempDir()
	script(t, folder, "wrapper", "exec '"+filepath.Join(working, "potts-plugin-faulty")+"'")
	open(t, working)
	t.Setenv("FAULT", "exit")
	open(t, working, folder)

	h := open(t, working, folder)
	if _, err := h.Find(features, "faulty"); err != nil || h.Startup() != 0 {
		t.Errorf("an unused plugin that had failed cost %v; error: %v", h.Startup(), err)
	}
	wantError(t, h.Plugins()[1].Err, "no licence")
	_, err := open(t, folder).Find(features, "faulty")
	wantError(t, err, "potts-plugin-wrapper", "no licence")

	t.Setenv("FAULT", "") // it is mended, though its file is the same
	must(t, run(t.Context(), open(t, folder), "", ""))
	if len(open(t, folder).Stages()) != 1 {
		t.Error("the recovery was not remembered")
	}
}

func TestLongTemporaryFolder(t *testing.T) {
	folder, long := faultyFolder(t), filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	must(t, os.Mkdir(long, 0o700))
	t.Setenv("TMPDIR", long)
	must(t, run(t.Context(), open(t, folder), "", ""))
}

func BenchmarkWarmOpen(b *testing.B) {
	folder := testenv.Binaries(b)
	b.Setenv("POTTS_CACHE_DIR", b.TempDir())
	open(b, folder).Close()
	for b.Loop() {
		open(b, folder).Close()
	}
}

// BenchmarkStart is the whole life of the bundled plugins: all start at once, answer once, and end.
func BenchmarkStart(b *testing.B) {
	folder := testenv.Binaries(b)
	b.Setenv("POTTS_CACHE_DIR", b.TempDir())
	open(b, folder).Close()
	for b.Loop() {
		h := open(b, folder)
		h.Start(h.Stages()...)
		for _, plugin := range h.Plugins() {
			must(b, plugin.Call(b.Context(), func(ctx context.Context, conn *remote.Conn) error {
				_, err := conn.Stages(ctx)
				return err
			}))
		}
		h.Close()
	}
}

func BenchmarkTinyCall(b *testing.B) {
	stage, fitted, err := fit(b.Context(), open(b, faultyFolder(b)), "", "")
	must(b, err)
	for b.Loop() {
		must(b, forward(b.Context(), stage, fitted, "a.png"))
	}
}

func TestADigestIsThatOfTheProcessThatAnswers(t *testing.T) {
	folder, target := t.TempDir(), filepath.Join(faultyFolder(t), "potts-plugin-faulty")
	script(t, folder, "wrapper", "exec '"+target+"'")
	h := open(t, folder)
	must(t, run(t.Context(), h, "", ""))

	started := filepath.Join(folder, "started")
	script(t, folder, "wrapper", "touch '"+started+"'; exec '"+target+"'")
	_, err := h.Plugins()[0].Digest()
	must(t, err)
	must(t, run(t.Context(), h, "", ""))
	if _, err := os.Stat(started); err != nil {
		t.Errorf("the replaced plugin still answers: %v", err)
	}
}
