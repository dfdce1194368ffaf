package png

import "testing"

func TestPaethIsTheSpecifications(t *testing.T) {
	for i := range 1 << 24 {
		left, up, corner := i&255, i>>8&255, i>>16
		gap := func(v int) int { return max(left+up-corner-v, v-left-up+corner) }
		want := corner
		if gap(left) <= gap(up) && gap(left) <= gap(corner) {
			want = left
		} else if gap(up) <= gap(corner) {
			want = up
		}
		if got := paeth(left, up, corner); int(got) != want {
			t.Fatalf("paeth(%d, %d, %d) = %d, want %d", left, up, corner, got, want)
		}
	}
}
