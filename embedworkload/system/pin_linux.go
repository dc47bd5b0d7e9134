package system

import (
	"syscall"
	"unsafe"
)

// A CPUSet has a bit for each CPU.
type CPUSet [16]uint64

// AllowedCPUs returns the CPUs that the calling thread may use.
func AllowedCPUs() (allowed CPUSet) {
	allowed.call(syscall.SYS_SCHED_GETAFFINITY)
	return allowed
}

func (s *CPUSet) call(number uintptr) {
	_, _, _ = syscall.RawSyscall(number, 0, unsafe.Sizeof(*s), uintptr(unsafe.Pointer(s)))
}

// Pin holds the calling thread to the nth CPU of the set. With fewer CPUs it does nothing.
func (s *CPUSet) Pin(nth int) {
	for cpu := range 64 * len(s) {
		word, bit := cpu/64, uint64(1)<<(cpu%64)
		if s[word]&bit == 0 {
			continue
		}
		if nth == 0 {
			var only CPUSet
			only[word] = bit
			only.call(syscall.SYS_SCHED_SETAFFINITY)
			return
		}
		nth--
	}
}

// ThreadID identifies the calling thread.
func ThreadID() int { return syscall.Gettid() }
