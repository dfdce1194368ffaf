//go:build !linux

package launch

// activity cannot be observed here, so a silent plugin is taken to be working.
type activity struct{ group int }

func (*activity) seen() bool { return true }

const activityIsVisible = false
