package main

import "fmt"

// A failure unwinds a workload. Measured loops carry no error plumbing, so that
// they hold little but calls into the engine. Any other panic is left to crash
// the worker with its stack.
type failure struct{ error }

func failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func catchFailure(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause)
	}
}
