package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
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
