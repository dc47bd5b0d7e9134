//go:build !linux

package system

import "time"

// A Stopwatch reads wall time alone, as this system does not tell how long a thread waited for a core.
type Stopwatch struct{ started time.Time }

// NewStopwatch ignores its options.
func NewStopwatch(_, _ bool) *Stopwatch { return &Stopwatch{} }

// NewThreadStopwatch is the same as NewStopwatch.
func NewThreadStopwatch(bool) *Stopwatch { return &Stopwatch{} }

// ThreadCPUTime is always 0, so that the process's CPU time counts in place of the lanes'.
func ThreadCPUTime() time.Duration { return 0 }

// NoteWaits does nothing.
func (*Stopwatch) NoteWaits() {}

// StartClocks starts the stopwatch.
func (s *Stopwatch) StartClocks() { s.started = time.Now() }

// Read returns the wall time since the start, and no wait.
func (s *Stopwatch) Read() (wall, wait time.Duration) { return time.Since(s.started), 0 }

// Close does nothing.
func (*Stopwatch) Close() {}

// Slept is always false.
func (*Stopwatch) Slept() bool { return false }
