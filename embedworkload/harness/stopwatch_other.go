//go:build !linux

package harness

import "time"

// A stopwatch reads wall time alone, as this system does not tell how long a thread waited for a core.
type stopwatch struct{ started time.Time }

func newStopwatch(_, _ bool) *stopwatch { return &stopwatch{} }

func newThreadStopwatch(bool) *stopwatch { return &stopwatch{} }

// threadCPUTime is always 0, so that the process's CPU time counts in place of the lanes'.
func threadCPUTime() time.Duration { return 0 }

func (*stopwatch) noteWaits() {}

func (s *stopwatch) startClocks() { s.started = time.Now() }

func (s *stopwatch) read() (wall, wait time.Duration) { return time.Since(s.started), 0 }

func (*stopwatch) close() {}
