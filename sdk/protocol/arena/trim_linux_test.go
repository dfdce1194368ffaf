package arena

import (
	"bytes"
	"testing"

	"golang.org/x/sys/unix"
)

func TestTrimFreesOnlyUnusedPages(t *testing.T) {
	a, err := New()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = a.Close() }()
	resident := func() int {
		var stat unix.Stat_t
		if err := unix.Fstat(int(a.file.Fd()), &stat); err != nil {
			t.Fatal(err)
		}
		return int(stat.Blocks) * 512
	}
	const large, small = 8<<20 + 100, 100
	kept, freed := a.NewScope(), a.NewScope()
	var survivors [][]byte
	for range 3 {
		survivor, _ := Make[byte](kept, small)
		garbage, _ := Make[byte](freed, large)
		copy(survivor, bytes.Repeat([]byte{7}, small))
		clear(garbage)
		survivors = append(survivors, survivor)
	}
	freed.Release()
	before := resident()
	a.Trim()
	if after := resident(); before < 3*large || after > before/3 {
		t.Errorf("the file held %d bytes before Trim and %d after", before, after)
	}
	for _, survivor := range survivors {
		if bytes.Count(survivor, []byte{7}) != small {
			t.Error("Trim changed a block that is in use")
		}
	}
}
