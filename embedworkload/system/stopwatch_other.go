//go:build !linux

package system

import "time"

// A Stopwatch reads wall time alone, as this system does not tell how long a thread waited for a core.
type Stopwatch struct{ started time.Time }

func NewStopwatch(_, _ bool) *Stopwatch { return &Stopwatch{} }

func NewThreadStopwatch(bool) *Stopwatch { return &Stopwatch{} }

// ThreadCPUTime is always 0, so that the process's CPU time counts in place of the lanes'.
func ThreadCPUTime() time.Duration { return 0 }

func (*Stopwatch) NoteWaits() {}

func (s *Stopwatch) StartClocks() { s.started = time.Now() }

func (s *Stopwatch) Read() (wall, wait time.Duration) { return time.Since(s.started), 0 }

func (*Stopwatch) Close() {}

// Slept is always false.
func (*Stopwatch) Slept() bool { return false }
