package shell

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestGlob(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a [1]{2}/x.png", "a [1]{2}/Y.PNG", "a [1]{2}/._x.png", "a [1]{2}/x.txt", "b/é.png", "top.png"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{
		"*.png":          "top.png",
		"a [1]{2}/*.png": "a [1]{2}/Y.PNG|a [1]{2}/x.png",
		"*/?.png":        "a [1]{2}/Y.PNG|a [1]{2}/x.png|b/é.png",
		"*/x.txt":        "a [1]{2}/x.txt",
		"b/*.tif":        "",
		"gone/*":         "",
	} {
		if got := filepath.ToSlash(strings.Join(Glob(filepath.FromSlash(pattern)), "|")); got != want {
			t.Errorf("%s gave %q, want %q", pattern, got, want)
		}
	}
	args := []string{"*.png", "*.tif", "b"}
	want := args
	if onWindows {
		want = []string{"top.png", "*.tif", "b"}
	}
	if got := Expand(args); !slices.Equal(got, want) {
		t.Errorf("%q expanded to %q", args, got)
	}
}

func TestQuotingForWindows(t *testing.T) {
	for text, want := range map[string]string{
		`C:\photos\a.png`:    `C:\photos\a.png`,
		`C:\Ana's données`:   `"C:\Ana's données"`,
		`a,b&c`:              `"a,b&c"`,
		`C:\$(date) o'clock`: `'C:\$(date) o''clock'`,
		`5% l’eau`:           `'5% l’’eau'`,
	} {
		if got := quoteForWindows(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
