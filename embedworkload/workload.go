package main

import (
	"reflect"
	"runtime/debug"
)

type gcMode string

const (
	gcAutomatic gcMode = "automatic"
	gcOff       gcMode = "off"
	gcEvery64   gcMode = "forced_every_64"
	gcRetained  gcMode = "retained"
)

// apply puts the mode in force and returns the way back. Retained units are built
// with the collector off: whether a growing heap gets two collections or three is
// chance, and moves the CPU time by more than a ceiling allows.
func (m gcMode) apply() (restore func()) {
	if m == gcAutomatic {
		return func() {}
	}
	percent := debug.SetGCPercent(-1)
	return func() { debug.SetGCPercent(percent) }
}

type workload struct {
	gc gcMode
	// needs is an optional API that the workload calls, or nil.
	needs reflect.Type
	// yieldEvery is about 0.2 ms of units, for a workload whose samples need to yield.
	yieldEvery int
	// prepare makes what all units share. It is never timed.
	prepare func(host) job
}

// steady keeps accidents of the process out of the times that follow, and returns the way back.
func (w workload) steady() (restore func()) {
	stretching = true
	yieldEvery(w.yieldEvery)
	return func() {
		stretching = false
		yieldEvery(0)
	}
}

var workloads = map[string]workload{}

// A job runs a prepared workload, any number of times, in batches of units.
type job struct {
	// stage makes the inputs of the next batch, before the interval. It may be nil.
	stage func(units int)
	// run is the measured interval.
	run func(units int) checksum
	// readBack, if set, completes run's checksum after the interval.
	readBack func(sum checksum) checksum
	// want is the right checksum, worked out without the engine. A user's script has none.
	want func(units int) checksum

	// warmed is the number of units that preparing the job has already run.
	warmed int
	script *script
}

func (j job) ready(units int) {
	if j.stage != nil {
		j.stage(units)
	}
}

// verify returns the checksum of a finished batch, or fails.
func (j job) verify(units int, sum checksum) checksum {
	if j.readBack != nil {
		sum = j.readBack(sum)
	}
	if j.want != nil {
		if want := j.want(units); sum != want {
			failf("wrong checksum: the engine's results give %d, the right ones give %d", sum, want)
		}
	}
	return sum
}

// exercise runs and verifies a batch that is not measured.
func (j job) exercise(units int) checksum {
	if units == 0 {
		return blank
	}
	j.ready(units)
	return j.verify(units, j.run(units))
}

// A unit maps its index in the batch to the checksum of what it read back.
type unit func(i int) checksum

func (u unit) times(units int) checksum {
	sum := blank
	inStretches(units, 1, func(from, to int) {
		for i := from; i < to; i++ {
			sum = sum.add(u(i))
			endUnit()
		}
	})
	return sum
}

func repeat(do, want unit) job { return job{run: do.times, want: want.times} }

// always expects the same of every unit. Working it out once keeps the worker's
// own arithmetic from diluting the process's CPU time.
func always(sum checksum) unit { return func(int) checksum { return sum } }

// retain builds units and keeps each reachable until the next batch is staged.
func retain[T any](build func(i int) T, read func(live T, i int) checksum, want unit) job {
	var live []T
	return job{
		stage: func(units int) { live = make([]T, units) },
		run: func(units int) checksum {
			for i := range units {
				live[i] = build(i)
			}
			return blank
		},
		readBack: func(checksum) checksum {
			return unit(func(i int) checksum { return read(live[i], i) }).times(len(live))
		},
		want: want.times,
	}
}

// staging adds a step to the job's staging.
func (j job) staging(stage func(units int)) job {
	earlier := j
	j.stage = func(units int) {
		earlier.ready(units)
		stage(units)
	}
	return j
}
