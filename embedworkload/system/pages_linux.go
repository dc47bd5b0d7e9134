package system

import (
	"syscall"
	"unsafe"
)

// Populate asks for all pages of some memory at once, which takes half as long as a fault for each.
// The memory must start at a page. Linux before 5.14 does nothing.
func Populate(memory []byte) {
	const populateWrite = 23
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(unsafe.SliceData(memory))), uintptr(len(memory)), populateWrite)
}
