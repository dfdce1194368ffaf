package arena

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestBlocksNeverOverlapAndAllComeBack(t *testing.T) {
	a, err := New()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = a.Close() }()
	rapid.Check(t, func(t *rapid.T) {
		scopes, held := make([]*Scope, 5), make([][][]byte, 5)
		for i := range scopes {
			scopes[i] = a.NewScope()
		}
		for range 60 {
			i := rapid.IntRange(0, 4).Draw(t, "scope")
			if rapid.IntRange(0, 3).Draw(t, "action") == 0 {
				scopes[i].Release()
				held[i] = nil
				continue
			}
			size := rapid.IntRange(0, 5000).Draw(t, "size")
			block, err := scopes[i].Allocate(size)
			if err != nil || block.Offset%Align != 0 {
				t.Fatalf("got %v, %v", block, err)
			}
			size = rapid.IntRange(0, size).Draw(t, "kept")
			scopes[i].Shrink(block, size)
			memory := a.Memory[block.Offset:][:size]
			copy(memory, slices.Repeat([]byte{byte(i)}, size))
			held[i] = append(held[i], memory)
		}
		for i, scope := range scopes {
			if slices.ContainsFunc(slices.Concat(held[i]...), func(b byte) bool { return b != byte(i) }) {
				t.Fatalf("scope %d was written over", i)
			}
			scope.Release()
		}
		if now, _ := a.Usage(); now != 0 || !slices.Equal(a.free, []Block{{0, len(a.Memory)}}) {
			t.Fatalf("%d bytes are in use, and the free list is %v", now, a.free)
		}
	})
}

func TestTooLargeARequestIsAnError(t *testing.T) {
	a, err := New()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = a.Close() }()
	if _, err := a.NewScope().Allocate(len(a.Memory) + 1); err == nil {
		t.Error("it was granted")
	}
}
