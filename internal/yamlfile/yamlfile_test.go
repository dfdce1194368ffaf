package yamlfile

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestWaysOfSavingAgree(t *testing.T) {
	const clean = "a: [1, é]\nb:\n  c: d\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"markers": "---\n" + clean + "---\n", "no last newline": strings.TrimSpace(clean),
		"merge": "a: [1, é]\nb: {<<: {c: x}, c: d}",
	} {
		n, err := Parse("f", []byte(text))
		if err != nil || n.Flow() != "{a: [1, é], b: {c: d}}" {
			t.Errorf("%s: %s, %v", name, n.Flow(), err)
		}
	}
}

func TestErrorsNameThePlaceAndCause(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	for _, c := range [][2]string{
		{"a: 1\nb: 2\na: 3", `f:3:1: the key "a" is here twice (first on line 1)`},
		{"a:\n\tb: 1", "f:2: this line is indented with a tab"},
		{"a:\n  b: 1\n\tc: 1", "f:3: this line is indented with a tab"},
		{"a: 1\nignore: [#000000]\nb: 2", "f:2: YAML takes # for"},
		{"a: 1\nimages: *.jpg", "f:2: YAML takes a leading *"},
		{"a: 1\n" + `images: "C:\Users"`, "f:2: a backslash"},
		{"a: 1\nb: caf\xe9\n", "f:2: this is not UTF-8"},
		{"a: 1\nb: 2\nc: {d: 1\ne: 2", "f:3: YAML did not find expected ','"},
		{"a: 1\n---\nb: 2", "f:3:1: a second document"},
		{"%YAML 1.2\n---\na: 1", "f:1: remove this line"},
		{"```yaml\na: 1\n```", "f:1: this is a Markdown code fence"},
		{"a: x\u00a0y\nb:\u00a02", "f:2: this line has a no-break space"},
		{"a: &x [*x]", "f:1:8: the alias *x is inside"},
		{laughs, "f:7:5: with its aliases expanded"},
		{strings.Repeat("[", 200) + strings.Repeat("]", 200), "nested more than"},
		{strings.Repeat(" ", MaxBytes+1), "f: it is larger than"},
	} {
		if _, err := Parse("f", []byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestNumbersAreReadAsPeopleMeanThem(t *testing.T) {
	for text, want := range map[string]string{
		"010": "10", "1e5": "100000", "60_000": "60000", "-3": "-3",
		"2.7": `--set: expected a whole number, found "2.7"`, `"4"`: `--set: expected a whole number, found "4" in quotes`,
		".inf": `--set: expected a whole number, found ".inf"`, "1e30": "--set: 1e30 is too large; the limit is 2^53",
	} {
		n, err := ParseFlag("--set", text)
		if err != nil {
			t.Fatal(err)
		}
		number, err := n.Int()
		got := fmt.Sprint(number)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAColourTakenForAComment(t *testing.T) {
	n, err := Parse("f", []byte("é: #008000\nlist:\n  - #000080\n"))
	if err != nil {
		t.Fatal(err)
	}
	if a, b := n.Get("é").Comment, n.Get("list").Items[0].Comment; a != "#008000" || b != "#000080" {
		t.Errorf("comments are %q and %q", a, b)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("a: &x {b: [1, ~]}\nc: {<<: *x}\nd: #123456"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := Parse("f", text); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("no place in %q", err)
		}
	})
}
