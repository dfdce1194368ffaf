//go:build !cgo

package limits

// threadSpace is the address space of a thread. The host's take next to none, but a plugin
// may be linked with the C library, which gives each a stack of 8 MB.
const threadSpace = 8 << 20
