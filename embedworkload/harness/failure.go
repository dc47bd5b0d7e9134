package harness

import "fmt"

// A failure unwinds a job. Measured loops carry no error plumbing, so that they
// hold little but the work itself. Any other panic is left to crash the worker
// with its stack.
type failure struct{ error }

// Failf ends the request, whose reply then carries this error.
func Failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// Check ends the request if err is not nil.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must returns value, or ends the request if err is not nil.
func Must[T any](value T, err error) T {
	Check(err)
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
