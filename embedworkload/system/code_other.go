//go:build !linux

package system

// CodeMover returns a function that does nothing: this system does not let a program move its code.
func CodeMover() func() { return func() {} }
