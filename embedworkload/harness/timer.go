package harness

import "time"

// jobTimer receives a job's calls of the functions below. It is nil outside a measured or traced batch, where they
// do nothing.
var jobTimer interface {
	startTimer()
	stopTimer()
	resetTimer()
}

// StopTimer leaves what a job does next out of its time and its allocations.
func StopTimer() {
	if jobTimer != nil {
		jobTimer.stopTimer()
	}
}

// StartTimer ends what StopTimer began.
func StartTimer() {
	if jobTimer != nil {
		jobTimer.startTimer()
	}
}

// ResetTimer forgets what the running batch has cost so far.
func ResetTimer() {
	if jobTimer != nil {
		jobTimer.resetTimer()
	}
}

// Elapsed is the running batch's wall time so far, without any wait for a turn or a core.
// ok is false outside a measured interval.
func Elapsed() (elapsed time.Duration, ok bool) {
	if m, ok := jobTimer.(*meter); ok {
		return m.elapsed(), true
	}
	return 0, false
}
