//go:build !linux

package harness

// pinThread does nothing, as this system places threads itself.
func pinThread(int) {}
