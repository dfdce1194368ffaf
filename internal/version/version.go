// Package version says which build of potts this is.
package version

import "runtime/debug"

// stamp is set by `make release`.
var stamp string

// String is the release, or else what the go command recorded of the module.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && stamp == "" {
		return info.Main.Version
	}
	return stamp
}
