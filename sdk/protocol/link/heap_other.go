//go:build !linux

package link

func preferHugePages(int) {}
