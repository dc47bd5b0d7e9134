package system

import (
	"syscall"
	"unsafe"
)

// PinThread holds the calling thread to the nth of the CPUs that it may use. With fewer CPUs it does nothing.
func PinThread(nth int) {
	var allowed, only [16]uint64
	size := unsafe.Sizeof(allowed)
	_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_GETAFFINITY, 0, size, uintptr(unsafe.Pointer(&allowed)))
	for cpu := range 64 * len(allowed) {
		word, bit := cpu/64, uint64(1)<<(cpu%64)
		if allowed[word]&bit == 0 {
			continue
		}
		if nth == 0 {
			only[word] = bit
			_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_SETAFFINITY, 0, size, uintptr(unsafe.Pointer(&only)))
			return
		}
		nth--
	}
}
