package harness

import (
	"slices"
	"time"

	"github.com/embedbench/embedbench/embedworkload/marks"
)

const (
	// coverageTime is about as long as a sample, so that what a sample runs only now and then is seen too.
	// It is CPU time, so that a busy machine sees no less. coverageWallTime bounds work that sleeps.
	coverageTime, coverageWallTime = 20 * time.Millisecond, time.Second
	// briefDeadline ends a brief request on an engine that would take far too long over it.
	briefDeadline = time.Second
)

// traceCoverage lists the functions of a coverage build that a job runs. Its batches start at
// req.Units and double, up to req.MaxUnits, for about coverageTime.
func traceCoverage(job Job, req Request) Reply {
	var c Coverage
	start, startCPU := time.Now(), CPUTime()
	hasTime := func() bool { return CPUTime()-startCPU < coverageTime && time.Since(start) < coverageWallTime }
	for units := req.Units; units == req.Units || units <= req.MaxUnits && hasTime(); units *= 2 {
		job.stage(units)
		c.SetUp = append(c.SetUp, marks.Take()...)
		checksum, done := runWithin(job, units, req.Brief)
		c.Timed = append(c.Timed, marks.Take()...)
		if c.Partial = !done; c.Partial {
			break
		}
		job.verify(units, checksum)
		c.SetUp = append(c.SetUp, marks.Take()...)
	}
	slices.Sort(c.SetUp)
	slices.Sort(c.Timed)
	c.SetUp, c.Timed = slices.Compact(c.SetUp), slices.Compact(c.Timed)
	return Reply{Coverage: c}
}

// runWithin runs a batch. A brief one is left running at its deadline, and is then not done.
func runWithin(job Job, units int, brief bool) (checksum uint64, done bool) {
	if !brief {
		return job.Run(units), true
	}
	var result uint64
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer catchFailure(&err)
		result = job.Run(units)
	}()
	select {
	case <-ended:
		Check(err)
		return result, true
	case <-time.After(briefDeadline):
		return 0, false
	}
}
