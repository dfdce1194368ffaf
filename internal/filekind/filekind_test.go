package filekind

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// irregular is an entry as Windows lists a junction, or a file in OneDrive.
type irregular struct{ fs.DirEntry }

func (irregular) Type() fs.FileMode { return fs.ModeIrregular }

func TestIrregularEntriesAreWhatTheyLeadTo(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "a.png")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if mode := Follow(folder, irregular{}); !mode.IsDir() || IsFile(mode) {
		t.Errorf("a junction has the mode %v", mode)
	}
	if !IsFile(Follow(file, irregular{})) || !IsFile(fs.ModeIrregular|0o666) || IsFile(fs.ModeNamedPipe) {
		t.Error("a file is not told from a pipe")
	}
}
