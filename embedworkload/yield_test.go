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
	const wanted = 16
	for name, w := range workloads {
		if w.yieldEvery == 0 {
			continue
		}
		watched, got := w, int64(0)
		watched.prepare = func(h host) job {
			j := w.prepare(h)
			run := j.run
			j.run = func(units int) checksum {
				before := turns.Load()
				defer func() { got = turns.Load() - before }()
				return run(units)
			}
			return j
		}
		workloads[name] = watched
		_, err := serve(sampleRequest(t, name, wanted*w.yieldEvery))
		if workloads[name] = w; err != nil || got < wanted/2 {
			t.Errorf("%s: another goroutine got %d turns in %d yields, error %v", name, got, wanted, err)
		}
	}
}
