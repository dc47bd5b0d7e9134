package harness

import (
	"runtime"
	"slices"
	"testing"
	"time"
)

// serve runs a job alone, with one P.
func serve(t *testing.T, job Job, req Request) Reply {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for range 16 { // Use up the goroutine IDs that this P reserved while other Ps took theirs.
		goroutineID()
	}
	job.GC, req.Protocol = GCAutomatic, Protocol
	reply, err := Worker{Prepare: func(Request) Job { return job }}.Serve(req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestBatchesOfALongRun(t *testing.T) {
	for name, c := range map[string]struct {
		restarts bool
		span     time.Duration
		batches  []int
		total    int
	}{
		"whole":               {false, time.Hour, []int{50, 400, 400, 400}, 1250},
		"cut short":           {false, time.Nanosecond, []int{50}, 50},
		"in one batch":        {true, time.Hour, []int{12, 125, 1250}, 1250},
		"one batch, no limit": {true, 0, []int{1250}, 1250},
		"one batch cut short": {true, time.Nanosecond, []int{12}, 12},
	} {
		var batches []int
		reply := serve(t, Job{Restarts: c.restarts, Run: func(units int) uint64 {
			batches = append(batches, units)
			time.Sleep(time.Microsecond)
			return uint64(units)
		}}, Request{Mode: "long", Units: 400, MaxUnits: 1250, Span: c.span})
		if !slices.Equal(batches, c.batches) || reply.TotalUnits != c.total || reply.Checksum != uint64(reply.Units) {
			t.Errorf("%s: batches of %v, and %+v", name, batches, reply)
		}
	}
}

func TestUnitsThatFitInASpan(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		tookFew, tookMore time.Duration
		want              int
	}{
		"a steady cost":       {10 * ms, 100 * ms, 100_000},
		"a long set-up":       {510 * ms, 600 * ms, 100_000},
		"four times too slow": {80 * ms, 800 * ms, 20_000},
		"a growing cost":      {11 * ms, 200 * ms, 40_000},
	} {
		if got := unitsWithin(2100*ms, step{1000, c.tookFew}, step{10_000, c.tookMore}, 100_000); got != c.want {
			t.Errorf("%s: %d units", name, got)
		}
	}
}

type link struct{ next *link }

// What such a job keeps is gone when its batch ends.
func TestLeaksAreCountedWithinABatchThatRestarts(t *testing.T) {
	for _, loops := range []int{1, 2} {
		left := serve(t, Job{Restarts: true, Run: func(units int) uint64 {
			for range (loops - 1) * units { // A loop that sets up.
				EndUnit()
			}
			var kept *link
			for range units {
				EndUnit()
				kept = &link{kept}
			}
			runtime.KeepAlive(kept)
			return 0
		}}, Request{Mode: "leaks", Units: 1000, Warmup: 100}).Leftovers
		if left.Objects < 990 || left.Objects > 1016 {
			t.Errorf("%d loops: %+v", loops, left)
		}
	}
}

func TestTrialFindsWhatTheWorkDependsOn(t *testing.T) {
	units := func(do func()) Job {
		return Job{Run: func(units int) uint64 {
			for range units {
				do()
				EndUnit()
			}
			return 0
		}}
	}
	req := Request{Mode: "trial", Units: 16, MaxUnits: 16, Warmup: 1}
	if trial := serve(t, units(func() { time.Sleep(time.Millisecond) }), req).Trial; trial.Asleep < trial.Timed/2 || trial.Spawns {
		t.Errorf("a sleeper: %+v", trial)
	}
	if trial := serve(t, units(func() { go runtime.Gosched() }), req).Trial; !trial.Spawns || trial.NoUnitEnds {
		t.Errorf("one that starts goroutines: %+v", trial)
	}
}
