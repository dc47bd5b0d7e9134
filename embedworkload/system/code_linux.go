package system

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

// CodeMover returns a function that moves the program's code to other pages of physical
// memory, at the same addresses. It takes about a millisecond, and does not allocate.
//
// Where a file's pages happen to lie can slow a tight loop by a fifth, in every process
// that runs that file. A sample that moves its code a few times gets the average instead.
// Where the system does not let code be written, the function does nothing.
func CodeMover() func() {
	code := ownCode()
	if syscall.Mprotect(code, syscall.PROT_READ|syscall.PROT_WRITE|syscall.PROT_EXEC) != nil {
		return func() {}
	}
	pageSize := os.Getpagesize()
	pages := rand.Perm(len(code) / pageSize)
	return func() {
		// This drops the private copies of the pages. Writing to each, without
		// changing it, makes new ones, in a new order.
		_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(&code[0])), uintptr(len(code)),
			syscall.MADV_DONTNEED)
		rand.Shuffle(len(pages), func(i, j int) { pages[i], pages[j] = pages[j], pages[i] })
		for _, page := range pages {
			atomic.AddUint32((*uint32)(unsafe.Pointer(&code[page*pageSize])), 0)
		}
	}
}

// ownCode is the mapping that holds the program's machine code.
func ownCode() []byte {
	inside := reflect.ValueOf(CodeMover).UnsafePointer()
	for line := range strings.Lines(string(abort.Must(os.ReadFile("/proc/self/maps")))) {
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil && start <= uintptr(inside) && uintptr(inside) < end {
			return unsafe.Slice((*byte)(unsafe.Add(inside, -int(uintptr(inside)-start))), end-start)
		}
	}
	abort.Failf("its own code is not in /proc/self/maps")
	return nil
}
