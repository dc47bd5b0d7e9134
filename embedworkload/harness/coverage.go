package harness

import (
	"slices"
	"time"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/marks"
	"github.com/embedbench/embedbench/embedworkload/system"
)

const (
	// coverageTime is about as long as a sample, so that what a sample runs only now and then is seen too.
	// It is CPU time, so that a busy machine sees no less. coverageWallTime bounds work that sleeps.
	coverageTime, coverageWallTime = 20 * time.Millisecond, time.Second
	// briefDeadline is the time limit of a batch in a brief request, in case the engine is very slow.
	briefDeadline = time.Second
)

// A tracer sorts the functions that run by whether the job's timer is on.
type tracer struct {
	Coverage
	// batch has the functions that were timed in the running batch.
	batch   []int
	running bool
}

// sortMarks records the functions that ran since its last call, as timed or as set-up.
func (t *tracer) sortMarks() {
	if t.running {
		t.batch = append(t.batch, marks.Take()...)
	} else {
		t.SetUp = append(t.SetUp, marks.Take()...)
	}
}

func (t *tracer) startTimer() {
	t.sortMarks()
	t.running = true
}

func (t *tracer) stopTimer() {
	t.sortMarks()
	t.running = false
}

func (t *tracer) resetTimer() {
	t.sortMarks()
	t.SetUp, t.batch = append(t.SetUp, t.batch...), nil
}

// traceCoverage lists the functions of a coverage build that a job runs. Its batches start at
// req.Units and double, up to req.MaxUnits, for about coverageTime.
func traceCoverage(job Job, req Request) Reply {
	t := &tracer{}
	if !req.Brief { // An abandoned brief batch would race with the tracer.
		jobTimer = t
		defer func() { jobTimer = nil }()
	}
	start, startCPU := time.Now(), system.CPUTime()
	hasTime := func() bool { return system.CPUTime()-startCPU < coverageTime && time.Since(start) < coverageWallTime }
	for units := req.Units; units == req.Units || units <= req.MaxUnits && hasTime(); units *= 2 {
		job.stage(units)
		t.startTimer()
		checksum, done := runWithin(job, units, req.Brief)
		t.stopTimer()
		t.Timed, t.batch = append(t.Timed, t.batch...), nil
		if t.Partial = !done; t.Partial {
			break
		}
		job.verify(units, checksum)
		t.sortMarks()
	}
	slices.Sort(t.SetUp)
	slices.Sort(t.Timed)
	t.SetUp, t.Timed = slices.Compact(t.SetUp), slices.Compact(t.Timed)
	return Reply{Coverage: t.Coverage}
}

// runWithin runs a batch. If brief is set and briefDeadline passes, it leaves the batch running and returns false.
func runWithin(job Job, units int, brief bool) (checksum uint64, done bool) {
	if !brief {
		return job.Run(units), true
	}
	var result uint64
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer abort.Catch(&err)
		result = job.Run(units)
	}()
	select {
	case <-ended:
		abort.Check(err)
		return result, true
	case <-time.After(briefDeadline):
		return 0, false
	}
}
