//go:build !linux

package system

// PinThread does nothing, as this system places threads itself.
func PinThread(int) {}
