package harness

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// sample measures units of work in a worker that runs alone, with one P.
func sample(t *testing.T, mode string, units int, work func()) Reply {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	job := Job{GC: GCAutomatic, Run: func(units int) uint64 {
		InStretches(units, 1, func(from, to int) {
			for range to - from {
				work()
				EndUnit()
			}
		})
		return 0
	}}
	worker := Worker{Prepare: func(Request) Job { return job }}
	reply, err := worker.Serve(Request{Protocol: Protocol, Mode: mode, Units: units, WaitClock: runtime.GOOS == "linux"})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestSleepIsNotWaitingForACore(t *testing.T) {
	const nap = 200 * time.Millisecond
	reply := sample(t, "sample", 1, func() { time.Sleep(nap) })
	if net := time.Duration(reply.WallNS - reply.WaitNS); net < nap/2 {
		t.Errorf("a sleep of %s counted as %s", nap, net)
	}
}

// An engine that allocates nothing must read as 0. The runtime may add to one sample, but not to all.
func TestMeasuringAllocatesNothing(t *testing.T) {
	least := ^uint64(0)
	for range 5 {
		least = min(least, sample(t, "sample", 1000, func() {}).Allocs)
	}
	if least != 0 {
		t.Errorf("%d allocations", least)
	}
}

func TestBackgroundWorkRunsWithinTheInterval(t *testing.T) {
	const nap = 50 * time.Millisecond
	var started atomic.Int64
	reply := sample(t, "sample", 3, func() {
		go func() {
			started.Add(1)
			for start := time.Now(); time.Since(start) < nap/10; {
				runtime.KeepAlive(start)
			}
		}()
	})
	// The scheduler now and then takes the yielding goroutine first, but not before any other.
	if started.Load() == 0 || time.Duration(reply.WallNS) < nap/10 {
		t.Errorf("%d goroutines ran in %s", started.Load(), time.Duration(reply.WallNS))
	}
}

func TestOnlyGoroutinesThatStayAreLeftOver(t *testing.T) {
	stay := func() { go func() { <-t.Context().Done() }() }
	if left := sample(t, "leaks", 10, func() { go runtime.Gosched() }).Leftovers.Goroutines; left != 0 {
		t.Errorf("%d of 10 brief goroutines", left)
	}
	if left := sample(t, "leaks", 10, stay).Leftovers.Goroutines; left != 10 {
		t.Errorf("%d of 10 goroutines that stay", left)
	}
}

func TestGoroutinesThatEndHideNoLeak(t *testing.T) {
	released := make(chan struct{})
	for range 10 {
		go func() { <-released }()
	}
	release := sync.OnceFunc(func() { close(released) })
	leak := func() {
		release()
		go func() { <-t.Context().Done() }()
	}
	if left := sample(t, "leaks", 10, leak).Leftovers.Goroutines; left != 10 {
		t.Errorf("%d of 10 goroutines that stay", left)
	}
}

func TestTurnsShareTheUnitsEvenly(t *testing.T) {
	for _, c := range []struct{ units, turns int }{{1000, 64}, {65, 64}, {3, 8}, {1, 1}} {
		timer, taken := &turnTimer{unitsLeft: c.units, turnsLeft: c.turns}, 0
		for timer.unitsLeft > 0 {
			before := timer.unitsLeft
			timer.planTurn()
			taken++
			if share := before - timer.unitsLeft; share < c.units/c.turns || share > c.units/c.turns+1 {
				t.Fatalf("%+v: a turn of %d units", c, share)
			}
		}
		// Every worker of a ring must pass the token equally often, and none within its last turn.
		if taken+timer.turnsLeft != c.turns || unitHook.left != 0 {
			t.Errorf("%+v: %d turns taken, %d left", c, taken, timer.turnsLeft)
		}
	}
}
