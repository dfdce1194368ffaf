package arena

import (
	"fmt"
	"os"
)

// variable tells a plugin the file's inherited descriptor and size, as "3:1024".
const variable = "POTTS_MEMORY"

// Attach maps the arena of the host that started this process.
func Attach() ([]byte, error) {
	var (
		handle uintptr
		size   int
	)
	if _, err := fmt.Sscanf(os.Getenv(variable), "%d:%d", &handle, &size); err != nil {
		return nil, fmt.Errorf("the host passed no shared memory in %s: %w", variable, err)
	}
	return attach(handle, size)
}
