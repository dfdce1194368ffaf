//go:build !linux

package limits

// Elsewhere no limit is looked for: macOS does not enforce one on address space
// or count threads as processes, and Windows has none of these.

func addressSpaceLimit() (int, bool) { return 0, false }
func openFilesLimit() (int, bool)    { return 0, false }
func fileSizeLimit() (int, bool)     { return 0, false }
func threadsLimit() (int, bool)      { return 0, false }
func ownSize() (bytes, threads int)  { return 0, 0 }
func threadsOfAllUsers() int         { return 0 }
func threadsOfThisUser() int         { return 0 }
