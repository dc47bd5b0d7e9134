//go:build unix

package harness

import (
	"syscall"
	"unsafe"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

// A ring is worker processes that pass one token around, through a pipe from each
// to the next. Only the worker that holds the token works.
type ring struct {
	// waiting is this worker's byte of a file that the runner reads. It is 1 while the
	// worker waits for the token, so that a timeout is charged to the worker that hangs.
	waiting *byte
	token   byte
}

// joined is set when the process first joins a ring. Later requests reuse it, with the same seat.
var joined *ring

// joinRing takes a seat, and returns once the worker holds the token.
func joinRing(seat int) *ring {
	hasToken := joined == nil && seat == 0
	if joined == nil {
		status := abort.Must(syscall.Mmap(statusDescriptor, 0, seat+1, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED))
		joined = &ring{waiting: &status[seat]}
	}
	if !hasToken {
		joined.await()
	}
	return joined
}

// lap lets every other worker have a turn.
func (r *ring) lap() {
	r.pass()
	r.await()
}

// pass hands the token on. If the next worker is gone, the one after it finds that out.
func (r *ring) pass() { r.transfer(syscall.SYS_WRITE, tokenOutDescriptor) }

// await blocks until the token arrives.
func (r *ring) await() {
	*r.waiting = 1
	arrived := r.transfer(syscall.SYS_READ, tokenInDescriptor)
	*r.waiting = 0
	if !arrived {
		abort.Failf("the worker that it takes turns with is gone")
	}
}

// transfer reads or writes the token. A raw system call keeps the worker's only P,
// so its collector and goroutines stand still too, and do no work that goes untimed.
func (r *ring) transfer(call, descriptor uintptr) bool {
	for {
		count, _, errno := syscall.RawSyscall(call, descriptor, uintptr(unsafe.Pointer(&r.token)), 1)
		if errno != syscall.EINTR {
			return errno == 0 && count == 1
		}
	}
}
