package main

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestSamplesLetOtherGoroutinesRun(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var turns atomic.Int64
	go func() {
		for ; t.Context().Err() == nil; turns.Add(1) {
			runtime.Gosched()
		}
	}()
	const stretches = 16
	for name, w := range workloads {
		if w.yieldEvery == 0 {
			continue
		}
		j := w.prepare(newHost("", programOf(t, name)))
		watched, got := j, int64(0)
		watched.run = func(units int) checksum {
			before := turns.Load()
			defer func() { got = turns.Load() - before }()
			return j.run(units)
		}
		if takeSample(w, watched, request{Units: stretches * w.yieldEvery}); got < stretches/2 {
			t.Errorf("%s: another goroutine got %d turns in %d stretches", name, got, stretches)
		}
	}
}
