package cli

import (
	"encoding/json"
	"fmt"
	"os"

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
