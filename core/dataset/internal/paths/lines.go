package paths

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Line is a line of a text file, with its file and number for messages.
type Line struct{ Text, Place string }

// ReadLines reads a text file of names, passing over blank lines.
func ReadLines(path string) (lines []Line, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, err
	}
	for i, text := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		text = strings.Trim(strings.TrimSpace(text), `"`)
		if text != "" {
			lines = append(lines, Line{text, fmt.Sprintf("%s:%d", path, i+1)})
		}
	}
	return lines, nil
}
