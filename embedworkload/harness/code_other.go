//go:build !linux

package harness

// codeMover returns a function that does nothing: this system does not let a program move its code.
func codeMover() func() { return func() {} }
