package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

func TestKeysKeepTheirPartsApart(t *testing.T) {
	if KeyOf("ab", "c") == KeyOf("a", "bc") {
		t.Error("two lists share a key")
	}
}

func TestADamagedEntryIsAMiss(t *testing.T) {
	c, key := &Cache{t.TempDir(), 1000}, KeyOf("a")
	c.Put(key, []byte("content"))
	if got, ok := c.Get(key); !ok || string(got) != "content" {
		t.Fatalf("got %q, %v", got, ok)
	}
	if err := os.Truncate(c.path(key), checksumSize+3); err != nil {
		t.Fatal(err)
	}
	if got, ok := c.Get(key); ok {
		t.Errorf("got %q", got)
	}
}

func TestTheEntryUsedLongestAgoMakesRoom(t *testing.T) {
	c, keys := &Cache{t.TempDir(), 350}, []Key{KeyOf("0"), KeyOf("1"), KeyOf("2"), KeyOf("3")}
	for i, key := range keys[:3] {
		c.Put(key, make([]byte, 100-checksumSize))
		if err := os.Chtimes(c.path(key), time.Time{}, time.Unix(int64(1000+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	c.Get(keys[0])
	c.Put(keys[3], make([]byte, 100-checksumSize))
	for i, key := range keys {
		if _, kept := c.Get(key); kept == (i == 1) {
			t.Errorf("entry %d: kept is %v", i, kept)
		}
	}
}

func TestClearLeavesOtherFiles(t *testing.T) {
	c := &Cache{t.TempDir(), 1000}
	mine := filepath.Join(c.Folder, "notes.txt")
	c.Put(KeyOf("a"), nil)
	if err := os.WriteFile(mine, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	err := c.Clear()
	entries, _, _ := c.Usage()
	if _, missing := os.Stat(mine); err != nil || entries != 0 || missing != nil {
		t.Errorf("%d entries are left; %v, %v", entries, err, missing)
	}
}

func TestConcurrentUsersSeeWholeEntriesOrNone(t *testing.T) {
	folder := t.TempDir()
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			c := &Cache{folder, 30_000}
			for i := range 60 {
				key, want := KeyOf(strconv.Itoa(i%7)), bytes.Repeat([]byte{byte(i % 7)}, 10_000)
				if got, ok := c.Get(key); ok && !bytes.Equal(got, want) {
					t.Error("an entry has other content")
				}
				c.Put(key, want)
			}
		})
	}
	users.Wait()
	if _, size, _ := (&Cache{Folder: folder}).Usage(); size > 30_000 {
		t.Errorf("the cache has %d bytes", size)
	}
}
