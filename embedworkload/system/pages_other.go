//go:build !linux

package system

// Populate does nothing, as this system gives pages only as they are touched.
func Populate([]byte) {}
