package filelock

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestOneHolderAtATimeThoughEachRemovesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	var holders atomic.Int32
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			for range 100 {
				lock, err := Wait(path)
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) != 1 {
					t.Error("two hold the lock")
				}
				if _, err := Try(path); !errors.Is(err, ErrHeld) {
					t.Errorf("trying a held lock gave %v", err)
				}
				runtime.Gosched()
				holders.Add(-1)
				_ = lock.Remove() // Windows leaves it to the last
			}
		})
	}
	all.Wait()
	if _, err := os.Stat(path); err == nil {
		t.Error("the file is left")
	}
}
