package harness

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

// calmGap is about what reading the clocks takes. A turn that lost no more than this waited for nothing.
const calmGap = 2 * time.Microsecond

// A stopwatch reads wall time, and how much of it the process was ready to run but
// kept off its core. Time asleep or blocked is never a wait: it is the measured
// code's own doing. A stopwatch does not allocate once it is made.
type stopwatch struct {
	// threads has the latest reading of each thread that has run the job, by its ID.
	// It is nil if waits are not measured.
	threads map[int]threadReading
	procs   time.Duration

	// These are from the start of the turn.
	thread  int
	sleeps  int64
	started time.Time
	cpu     time.Duration
}

// A threadReading is from a thread's schedstat file, which stays open.
type threadReading struct {
	descriptor uintptr
	// queued is the time that the thread has spent waiting for a core.
	queued time.Duration
}

func newStopwatch(waitClock bool) *stopwatch {
	s := &stopwatch{procs: time.Duration(runtime.GOMAXPROCS(0))}
	if waitClock {
		s.threads = make(map[int]threadReading, 64)
	}
	return s
}

// start and read nest their three readings, so each span covers the next: the
// thread's wait, CPU time, wall time. The system calls then stay out of the wall time.
func (s *stopwatch) start() {
	if s.threads == nil {
		s.started = time.Now()
		return
	}
	s.thread, s.sleeps = syscall.Gettid(), threadSleeps()
	s.advance(s.thread)
	s.cpu = processCPUTime()
	s.started = time.Now()
}

func (s *stopwatch) read() (wall, wait time.Duration) {
	if s.threads == nil {
		return time.Since(s.started), 0
	}
	wall = time.Since(s.started)
	cpu := processCPUTime() - s.cpu
	// What any thread of the process ran is no wait, even if this one queued behind it.
	offCore := wall - cpu/s.procs
	if offCore <= calmGap {
		return wall, 0
	}
	thread := syscall.Gettid()
	if thread == s.thread && s.procs == 1 && threadSleeps() == s.sleeps {
		// It never slept, so all its time off the core was taken from it, by a hypervisor too.
		return wall, offCore
	}
	queued := s.advance(s.thread)
	if thread != s.thread {
		// The Go scheduler has moved the job. The new thread was idle since its last reading.
		queued += s.advance(thread)
	}
	return wall, min(queued, offCore)
}

var schedstatPath = []byte("/proc/thread-self/schedstat\x00")

// advance returns how long a thread has waited since its last reading.
// A thread's first reading must be taken on that thread.
func (s *stopwatch) advance(thread int) time.Duration {
	before, known := s.threads[thread]
	if !known {
		// The path is absolute, so the first argument is not used.
		before.descriptor, _, _ = syscall.RawSyscall(syscall.SYS_OPENAT, 0, uintptr(unsafe.Pointer(&schedstatPath[0])),
			syscall.O_RDONLY|syscall.O_CLOEXEC)
	}
	var text [64]byte
	size, _, errno := syscall.RawSyscall6(syscall.SYS_PREAD64, before.descriptor,
		uintptr(unsafe.Pointer(&text)), uintptr(len(text)), 0, 0, 0)
	if errno != 0 {
		Failf("reading how long it waited for a core: %w; pass --wait-clock=false", errno)
	}
	// The line has three numbers: time running, time queued, and times run.
	var fields [4]int64
	field := 0
	for _, letter := range text[:size] {
		if letter < '0' {
			field++
		} else {
			fields[field] = 10*fields[field] + int64(letter-'0')
		}
	}
	now := threadReading{before.descriptor, time.Duration(fields[1])}
	s.threads[thread] = now
	return now.queued - before.queued
}

func (s *stopwatch) close() {
	for _, thread := range s.threads {
		_ = syscall.Close(int(thread.descriptor))
	}
}

// threadSleeps counts the times that the calling thread has given its core up of its own accord.
func threadSleeps() int64 {
	const callingThread = 1
	var usage syscall.Rusage
	_ = syscall.Getrusage(callingThread, &usage)
	return int64(usage.Nvcsw) //nolint:unconvert // It has 32 bits on some systems.
}

func processCPUTime() time.Duration {
	const processClock, threadClock = 2, 3
	var now syscall.Timespec
	// While a CPU timer or limit is set, the process's clock only moves on a tick,
	// unless the running thread's own clock has just been read.
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, threadClock, uintptr(unsafe.Pointer(&now)), 0)
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, processClock, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}
