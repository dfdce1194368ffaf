//go:build !linux

package pages

func adviseHuge(_, _ uintptr) {}

func adviseWritten(_, _ uintptr) {}
