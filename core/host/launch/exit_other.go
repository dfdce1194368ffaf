//go:build !linux

package launch

import "os"

// awaitExit leaves the waiting to [os.Process.Wait].
func awaitExit(*os.Process) {}
