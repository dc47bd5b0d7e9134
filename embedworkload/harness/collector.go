package harness

import (
	"runtime"
	"runtime/debug"
)

// This file keeps the garbage collector's accidents out of samples.

// collect runs a full collection. With automatic collection off, Go would take the heap for a huge one, and ask for huge
// pages for its own tables. The kernel would then add 2 MiB to the odd process.
func collect() {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	runtime.GC()
}

// alignedUntil is the number of automatic collections at which alignTrigger must act again.
var alignedUntil uint32

// alignTrigger has the next few collections start at the same heap size in both processes of a pair.
//
// Go's pacer starts a collection at 70 to 95% of the way to its goal, by the highest rate of allocation that it saw in
// the last five. In a process that has run other work that is chance, so one side of a pair would often get a collection
// and the other none. A burst of allocation during a collection holds the start at 70%.
func alignTrigger() {
	const burst, realignAfter = 2 << 20, 2
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	automatic := stats.NumGC - stats.NumForcedGC
	if automatic < alignedUntil {
		return
	}
	alignedUntil = automatic + realignAfter
	defer GCOff.Apply()()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.GC()
	}()
	runtime.Gosched() // The collection begins.
	touched = make([]byte, burst)
	touched = nil
	<-done
}
