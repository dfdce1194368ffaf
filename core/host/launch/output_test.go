package launch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func FuzzSieveFindsTheHandshakeAmongAnyOutput(f *testing.F) {
	f.Add("", "", uint8(0))
	f.Add("hello\n1|2|3|4\nloading 11", "bye\nand on", uint8(2))
	f.Add("\r\n\x00", "1|9|tcp|later\n", uint8(200))
	f.Fuzz(func(t *testing.T, before, after string, size uint8) {
		const handshake = "1|7|unix|/tmp/socket|grpc|\n"
		if strings.Contains(before, "|unix|") || strings.Contains(before, "|tcp|") {
			t.Skip("it could be a handshake itself")
		}
		var (
			rest  bytes.Buffer
			found []string
		)
		s := &handshakeFilter{rest: &rest, found: func(line []byte, version string) { found = append(found, string(line), version) }}
		for chunk := range slices.Chunk([]byte(before+handshake+after), int(size)+1) {
			if n, err := s.Write(chunk); n != len(chunk) || err != nil {
				t.Fatal(n, err)
			}
		}
		if !slices.Equal(found, []string{handshake, "7"}) || rest.String() != before+after {
			t.Errorf("found %q, and passed on %q", found, rest.String())
		}
	})
}

func TestTailIsBoundedAndKeepsTheHeadOfACrash(t *testing.T) {
	var kept tail
	for i := range 100_000 {
		_, _ = fmt.Fprintln(&kept, "line", i)
	}
	if lines := kept.lines(); len(kept.kept) > 2*keptBytes || len(lines) != keptLines || lines[keptLines-1] != "line 99999" {
		t.Errorf("kept %d bytes, ending in %q", len(kept.kept), lines)
	}
	_, _ = fmt.Fprint(&kept, "fatal error: concurrent map writes\n", strings.Repeat("a frame\n", 500))
	if first := kept.lines()[0]; first != "fatal error: concurrent map writes" {
		t.Errorf("the quotation starts with %q", first)
	}
}
