// Package abort ends a worker's request with an error, from any depth. Measured loops then carry no error plumbing,
// and hold little but the work itself. Any other panic is left to crash the worker with its stack.
package abort

import "fmt"

// A failure is the panic that unwinds a job.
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

// Catch stops the unwinding, and stores its error. It must be deferred.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause)
	}
}
