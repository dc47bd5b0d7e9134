package workloads

import (
	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

// A job is a prepared workload, with the checksum that it should give.
type job struct {
	// stage makes the inputs of the next batch, before the interval. It may be nil.
	stage func(units int)
	// run is the measured interval.
	run func(units int) checksum
	// readBack, if set, completes run's checksum after the interval.
	readBack func(sum checksum) checksum
	// want is the right checksum, worked out without the engine. A user's script has none.
	want func(units int) checksum
	// locate, if set, looks for the value behind a wrong checksum, and fails with it.
	locate func(units int)

	// complete, if set, adds what only this kind of job can do to the harness's.
	complete func(*harness.Job)
}

// verify returns the checksum of a finished batch, or fails.
func (j job) verify(units int, sum checksum) checksum {
	if j.readBack != nil {
		sum = j.readBack(sum)
	}
	if j.want == nil || sum == j.want(units) {
		return sum
	}
	if j.locate != nil {
		j.locate(units)
	}
	abort.Failf("wrong checksum: some result of %d units was wrong, and all were right when they ran again; "+
		"look for state that the engine keeps between calls", units)
	return sum
}

// A unit maps its index in the batch to the checksum of what it read back.
type unit func(i int) checksum

// measured runs a batch of the unit as a measured interval.
func (u unit) measured(units int) checksum {
	sum := blank
	harness.InStretches(units, 1, func(from, to int) {
		for i := from; i < to; i++ {
			sum = sum.add(u(i))
			harness.EndUnit()
		}
	})
	return sum
}

// times folds the checksums of so many units.
func (u unit) times(units int) checksum {
	sum := blank
	for i := range units {
		sum = sum.add(u(i))
	}
	return sum
}

// repeat is the job of a timing workload. Each unit of do must read back what want gives.
func repeat(do, want unit) job {
	return job{run: do.measured, want: want.times, locate: func(units int) { locateWrongValue(units, do, want) }}
}

// cycling caches a want that repeats after period units, so that computing expected checksums does not dilute the
// process's CPU time.
func cycling(period int, want unit) unit {
	sums := make([]checksum, period)
	for i := range sums {
		sums[i] = want(i)
	}
	return func(i int) checksum {
		if trace != nil {
			return want(i % period)
		}
		return sums[i%period]
	}
}

// always expects the same of every unit.
func always(want func() checksum) unit { return cycling(1, func(int) checksum { return want() }) }

// known expects sum of every unit. It is for units that check each value as they read it.
func known(sum checksum) unit { return func(int) checksum { return sum } }

// retain is the job of a retained workload. It builds units, keeps each reachable
// until the next batch is staged, and reads them back after the interval.
func retain[T any](build func(i int) T, read func(live T, i int) checksum, want unit) job {
	var live []T
	return job{
		stage: func(units int) { live = make([]T, units) },
		run: func(units int) checksum {
			for i := range units {
				live[i] = build(i)
				harness.EndUnit()
			}
			return blank
		},
		readBack: func(checksum) checksum {
			return unit(func(i int) checksum { return read(live[i], i) }).times(len(live))
		},
		want: want.times,
		locate: func(units int) {
			locateWrongValue(units, func(i int) checksum { return read(build(i), i) }, want)
		},
	}
}

// staging adds a step to the job's staging.
func (j job) staging(stage func(units int)) job {
	earlier := j.stage
	j.stage = func(units int) {
		earlier(units)
		stage(units)
	}
	return j
}
