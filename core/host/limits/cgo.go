//go:build cgo

package limits

// threadSpace is the address space of a thread: glibc gives each a stack of 8 MB and a heap of 64 MB.
const threadSpace = 72 << 20
