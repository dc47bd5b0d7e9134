package system

import (
	"encoding/binary"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

// runQueues reads how long the process's threads have waited for a core, from their schedstat files.
// It does not allocate once it is made.
type runQueues struct {
	// folder is /proc/self/task, which has an entry for each thread.
	folder int
	// threads has the latest reading of each thread, by its ID.
	threads map[int]threadReading
	// listed is when folder was last read, and listing is the buffer for reading it.
	listed  time.Time
	listing [2048]byte
}

// A threadReading is from a thread's schedstat file, which stays open.
type threadReading struct {
	descriptor uintptr
	// queued is the time that the thread has spent waiting for a core.
	queued time.Duration
}

func newRunQueues() *runQueues {
	folder, err := syscall.Open("/proc/self/task", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		abort.Failf("reading how long it waited for a core: %w; pass --wait-clock=false", err)
	}
	return &runQueues{folder: folder, threads: make(map[int]threadReading, 64)}
}

// advance returns how long a thread has waited since its last reading. That is 0 for one that has ended.
func (q *runQueues) advance(thread int) time.Duration {
	before, known := q.threads[thread]
	var text [64]byte
	if !known {
		path := append(strconv.AppendInt(text[:0], int64(thread), 10), "/schedstat\x00"...)
		before.descriptor, _, _ = syscall.RawSyscall(syscall.SYS_OPENAT, uintptr(q.folder), uintptr(unsafe.Pointer(&path[0])),
			syscall.O_RDONLY|syscall.O_CLOEXEC)
	}
	size, _, errno := syscall.RawSyscall6(syscall.SYS_PREAD64, before.descriptor,
		uintptr(unsafe.Pointer(&text)), uintptr(len(text)), 0, 0, 0)
	if errno != 0 && thread == syscall.Gettid() {
		abort.Failf("reading how long it waited for a core: %w; pass --wait-clock=false", errno)
	} else if errno != 0 {
		return 0
	}
	// The line has three numbers: time running, time queued, and times run.
	_, rest := leadingNumber(text[:size])
	queued, _ := leadingNumber(rest[1:])
	now := threadReading{before.descriptor, time.Duration(queued)}
	q.threads[thread] = now
	return now.queued - before.queued
}

// advanceAll is advance for every thread that can run goroutines.
func (q *runQueues) advanceAll() (queued time.Duration) {
	for thread := range q.threads {
		queued += q.advance(thread)
	}
	// Looking for new threads takes longer, and a benchmark may start its timer every few microseconds.
	if time.Since(q.listed) < time.Millisecond {
		return queued
	}
	q.listed = time.Now()
	// The list starts with ".", "..", the main thread and the runtime's monitor, whose waits delay nothing.
	const monitor, lengthAt, nameAt = 3, 16, 19
	_, _, _ = syscall.RawSyscall(syscall.SYS_LSEEK, uintptr(q.folder), 0, 0)
	for place := 0; ; {
		size, _, errno := syscall.RawSyscall(syscall.SYS_GETDENTS64, uintptr(q.folder),
			uintptr(unsafe.Pointer(&q.listing)), uintptr(len(q.listing)))
		if size == 0 || errno != 0 {
			return queued
		}
		for entries := q.listing[:size]; len(entries) > 0; place++ {
			thread, _ := leadingNumber(entries[nameAt:])
			if _, known := q.threads[int(thread)]; !known && thread > 0 && place != monitor {
				queued += q.advance(int(thread))
			}
			entries = entries[binary.NativeEndian.Uint16(entries[lengthAt:]):]
		}
	}
}

func leadingNumber(text []byte) (number int64, rest []byte) {
	for ; len(text) > 0 && '0' <= text[0] && text[0] <= '9'; text = text[1:] {
		number = 10*number + int64(text[0]-'0')
	}
	return number, text
}

func (q *runQueues) close() {
	for _, thread := range q.threads {
		_ = syscall.Close(int(thread.descriptor))
	}
	_ = syscall.Close(q.folder)
}
