package main

import (
	"fmt"
	"os"
	"syscall"
	"time"
	"unsafe"
)

const clockThreadCPUTime, rusageThread = 3, 1

// A threadClock is what the kernel knows of the calling thread at one moment.
type threadClock struct {
	thread          int
	at              time.Time
	running, queued time.Duration
	sleeps          int64
}

func readThreadClock() threadClock {
	clock := threadClock{thread: syscall.Gettid()}
	var stale time.Duration
	text, _ := os.ReadFile("/proc/thread-self/schedstat")
	_, _ = fmt.Sscan(string(text), &stale, &clock.queued)

	var usage syscall.Rusage
	var running syscall.Timespec
	check(syscall.Getrusage(rusageThread, &usage))
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clockThreadCPUTime, uintptr(unsafe.Pointer(&running)), 0)
	clock.at, clock.running, clock.sleeps = time.Now(), time.Duration(running.Nano()), int64(usage.Nvcsw) //nolint:unconvert // 32 bits on some systems.
	return clock
}

// waitSince is how long the thread was kept from running. Sleep never counts: it
// is the engine's own doing.
func (before threadClock) waitSince() time.Duration {
	switch now := readThreadClock(); {
	case now.thread != before.thread:
		return 0
	case now.sleeps != before.sleeps:
		return now.queued - before.queued
	default:
		// It never slept, so all its time off the core was taken from it, by a hypervisor too.
		return max(0, now.at.Sub(before.at)-(now.running-before.running))
	}
}
