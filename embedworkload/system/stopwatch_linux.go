package system

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

// calmGap is about the time it takes to read the clocks. A turn that was off its core for no longer has no wait.
const calmGap = 2 * time.Microsecond

// A Stopwatch reads wall time, and how much of it the process was ready to run but
// kept off its core. Time asleep or blocked is never a wait: it is the measured
// code's own doing. It does not allocate once it is made.
type Stopwatch struct {
	// queues is nil if waits are not measured.
	queues *runQueues
	// allThreads is set for spans so long that the work can move between threads, or run on several.
	allThreads bool
	procs      time.Duration
	// cpuTime reads the clock of the process, or of the one thread that is timed.
	cpuTime func() time.Duration

	// These are from the start of the turn.
	thread  int
	sleeps  int64
	started time.Time
	cpu     time.Duration
}

// NewStopwatch times the process. waitClock has it measure waits, and allThreads those of every thread.
func NewStopwatch(waitClock, allThreads bool) *Stopwatch {
	s := &Stopwatch{procs: time.Duration(runtime.GOMAXPROCS(0)), allThreads: allThreads, cpuTime: processCPUTime}
	if waitClock {
		s.queues = newRunQueues()
	}
	return s
}

// NewThreadStopwatch times the calling thread alone.
func NewThreadStopwatch(waitClock bool) *Stopwatch {
	s := NewStopwatch(waitClock, false)
	s.procs, s.cpuTime = 1, ThreadCPUTime
	return s
}

// NoteWaits is the first half of starting the stopwatch. The readings are nested, with the thread's wait
// outermost, then CPU time, then wall time, so that the system calls stay out of the wall time.
func (s *Stopwatch) NoteWaits() {
	if s.queues != nil {
		s.thread, s.sleeps = syscall.Gettid(), threadSleeps()
		s.queued(s.thread)
	}
}

// StartClocks is the second half.
func (s *Stopwatch) StartClocks() {
	if s.queues != nil {
		s.cpu = s.cpuTime()
	}
	s.started = time.Now()
}

// Read returns the wall time since the start, and the part of it spent waiting for a core.
func (s *Stopwatch) Read() (wall, wait time.Duration) {
	if s.queues == nil {
		return time.Since(s.started), 0
	}
	wall = time.Since(s.started)
	cpu := s.cpuTime() - s.cpu
	// Time in which any thread of the process ran is not a wait, even if this thread was queued behind it.
	offCore := wall - cpu/s.procs
	if offCore <= calmGap {
		return wall, 0
	}
	thread := syscall.Gettid()
	if thread == s.thread && s.procs == 1 && threadSleeps() == s.sleeps {
		// The thread never slept, so all its time off the core was a wait, including time stolen by a hypervisor.
		return wall, offCore
	}
	// The waits of several threads overlap, so divide their sum by the mean number of runnable threads.
	queued := s.queued(thread)
	ready := max(1, float64(cpu+queued)/float64(wall))
	return wall, min(time.Duration(float64(queued)/ready), offCore)
}

// Slept reports whether the thread has given its core up since NoteWaits. It is false if waits are not measured.
func (s *Stopwatch) Slept() bool { return s.queues != nil && threadSleeps() != s.sleeps }

// queued returns how long the job's threads have waited since their last readings. thread is the current one.
func (s *Stopwatch) queued(thread int) time.Duration {
	if s.allThreads {
		return s.queues.advanceAll()
	}
	queued := s.queues.advance(s.thread)
	if thread != s.thread {
		// The Go scheduler has moved the job. The new thread was idle since its last reading.
		queued += s.queues.advance(thread)
	}
	return queued
}

// Close closes the files that the stopwatch reads.
func (s *Stopwatch) Close() {
	if s.queues != nil {
		s.queues.close()
	}
}

// threadSleeps counts the times that the calling thread has given its core up of its own accord.
func threadSleeps() int64 {
	const callingThread = 1
	var usage syscall.Rusage
	_ = syscall.Getrusage(callingThread, &usage)
	return int64(usage.Nvcsw) //nolint:unconvert // It has 32 bits on some systems.
}

const processClock, threadClock = 2, 3

func processCPUTime() time.Duration {
	// While a CPU timer or limit is set, the process's clock only moves on a tick,
	// unless the running thread's own clock has just been read.
	readClock(threadClock)
	return readClock(processClock)
}

// ThreadCPUTime is all that the calling thread has used so far.
func ThreadCPUTime() time.Duration { return readClock(threadClock) }

func readClock(clock uintptr) time.Duration {
	var now syscall.Timespec
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clock, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}
