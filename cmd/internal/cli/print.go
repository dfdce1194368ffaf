package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/term"

	"github.com/potts/potts/internal/table"
)

// warn prints notes on standard error.
func warn(notes []string) {
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, "note:", table.Printable(note))
	}
}

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printWithFolder prints a JSON object, with a first key that names the folder which it came from.
func printWithFolder(object []byte, folder string) error {
	name, err := json.Marshal(folder)
	if err != nil {
		return err
	}
	return printJSON(json.RawMessage(fmt.Appendf(nil, `{"folder": %s, %s`, name, bytes.TrimPrefix(object, []byte("{")))))
}

// terminalWidth is that of the terminal on standard output, or else COLUMNS, or else the traditional 80.
func terminalWidth() int {
	const narrowest, traditional = 40, 80
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 {
		width, _ = strconv.Atoi(os.Getenv("COLUMNS")) // 0 if it is no number
	}
	return max(cmp.Or(width, traditional), narrowest)
}
