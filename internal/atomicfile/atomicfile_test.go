package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestAFailedWriteLeavesTheEarlierFileAndNothingElse(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(folder, "model")
	if err := WriteBytes(path, []byte("whole")); err != nil {
		t.Fatal(err)
	}
	err := WriteDurably(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return &os.PathError{Op: "write", Path: "draft", Err: syscall.ENOSPC}
	})
	if err == nil || !strings.Contains(err.Error(), "cannot write "+path+": "+syscall.ENOSPC.Error()) {
		t.Errorf("the error is %v", err)
	}
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(folder); string(content) != "whole" || len(entries) != 1 {
		t.Errorf("the file holds %d bytes, among %v", len(content), entries)
	}
}

func TestOnlyAbandonedDraftsAreRemoved(t *testing.T) {
	folder := t.TempDir()
	abandoned, users := filepath.Join(folder, temporaryName()), filepath.Join(folder, ".potts-notes.tmp")
	for _, path := range []string{abandoned, users} {
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))); err != nil {
			t.Fatal(err)
		}
	}
	var sweeping sync.WaitGroup
	var finished atomic.Bool
	sweeping.Go(func() {
		for !finished.Load() {
			RemoveLeftovers(folder)
		}
	})
	for range 300 {
		// Drafts have names from the start, as on a network file system.
		live, err := start(filepath.Join(folder, "live"), createNamed)
		if err == nil {
			RemoveLeftovers(folder)
			err = live.Commit()
		}
		if err != nil {
			t.Error(err)
			break
		}
	}
	finished.Store(true)
	sweeping.Wait()
	if entries, _ := os.ReadDir(folder); len(entries) != 2 || entries[0].Name() != filepath.Base(users) || entries[1].Name() != "live" {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAFileThatIsBeingReadIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mask")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	var reading sync.WaitGroup
	reading.Go(func() {
		time.Sleep(50 * time.Millisecond)
		_ = reader.Close() // it was only read
	})
	err = WriteBytes(path, []byte("new"))
	reading.Wait()
	if content, _ := os.ReadFile(path); err != nil || string(content) != "new" {
		t.Errorf("the file holds %q; error: %v", content, err)
	}
}
