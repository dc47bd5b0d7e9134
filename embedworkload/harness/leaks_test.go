package harness

import (
	"runtime"
	"testing"
)

func TestHeapReadingsFollowWhatIsKept(t *testing.T) {
	const size = 2000
	gaps := []int{0, 1500, 1000, 3000}
	for name, c := range map[string]struct {
		// add keeps one more entry.
		add  func(kept *[]*link, unit int)
		want []int64
	}{
		"unbounded": {func(kept *[]*link, _ int) { *kept = append(*kept, new(link)) }, []int64{0, 1500, 2500, 5500}},
		"first in, first out": {func(kept *[]*link, unit int) {
			if len(*kept) < size {
				*kept = append(*kept, nil)
			}
			(*kept)[unit%size] = new(link)
		}, []int64{0, 1500, size, size}},
		"cleared when full": {func(kept *[]*link, _ int) {
			if len(*kept) == size {
				*kept = nil
			}
			*kept = append(*kept, new(link))
		}, []int64{0, 1500, 500, 1500}},
	} {
		for _, restarts := range []bool{false, true} {
			var kept, staged []*link
			done := 0
			job := Job{Restarts: restarts, Run: func(units int) uint64 {
				if restarts { // What such a job keeps is gone when its batch ends.
					kept, done = nil, 0
					defer func() { kept = nil }()
				}
				for range units {
					c.add(&kept, done)
					done++
					EndUnit()
				}
				return 0
			}}
			if !restarts {
				job.Stage = func(units int) {
					staged = make([]*link, units)
					for i := range staged {
						staged[i] = new(link)
					}
				}
			}
			readings := serve(t, job, Request{Mode: "heap_readings", Units: 1, Gaps: gaps}).Readings
			for i, want := range c.want {
				if off := readings[i].Objects - want; off < -50 || off > 50 {
					t.Errorf("%s, restarts %t: %+v, want about %v objects", name, restarts, readings, c.want)
				}
			}
			runtime.KeepAlive(staged)
		}
	}
}
