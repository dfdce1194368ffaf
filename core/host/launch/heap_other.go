//go:build !linux

package launch

func preferHugePages(int) {}
