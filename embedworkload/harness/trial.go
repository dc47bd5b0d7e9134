package harness

import (
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/embedbench/embedbench/embedworkload/system"
)

// A trialBatch is what one batch of a trial took.
type trialBatch struct {
	cost
	// untimed is the rest of the batch's wall time, without the wait for a core.
	untimed  time.Duration
	checksum uint64
}

// takeTrial runs ever larger batches, from req.Units up to req.MaxUnits, until one takes about req.Span.
// The time with the timer stopped counts too, so a trial is short whatever the job does.
func takeTrial(job Job, req Request) Reply {
	defer job.GC.Apply()()
	trial := Trial{SetUp: system.CPUTime()}
	likelyUnits := req.Units
	if likelyUnits == 1 { // The runner has no guess.
		likelyUnits = req.MaxUnits
	}
	unit, timer := job.ready(req, likelyUnits)
	defer timer.finish()
	whole := system.NewStopwatch(req.WaitClock, true)
	defer whole.Close()
	run := func(units int) (b trialBatch) {
		job.stage(units)
		if !job.Restarts && timer.made.Bytes > 1<<17 {
			runtime.GC() // As before a sample. With one P and no turns, a running collection would drag on.
		}
		timer.cost = cost{}
		whole.NoteWaits()
		whole.StartClocks()
		timer.time(func() { b.checksum = job.Run(units) })
		wall, wait := whole.Read()
		b.cost, b.untimed = timer.cost, max(wall-wait-timer.net(), 0)
		b.checksum = job.verify(units, b.checksum)
		return b
	}

	// A job with Restarts set has a fixed cost per batch. The units must take well over that cost and its noise.
	var fixed trialBatch
	units, baseUnits := req.Units, 0
	if job.Restarts && req.MaxUnits > 1 {
		fixed, baseUnits, units = run(1), 1, 2
	}
	if !job.Restarts && !job.GC.PilesUp() && req.Units > 1 {
		run(req.Units) // A process's first millisecond of work is its slowest.
	}
	untimedOf := func(b trialBatch) time.Duration { return max(b.untimed-fixed.untimed*3/2, 0) }
	var last trialBatch
	for {
		before := goroutineID()
		last = run(units)
		trial.Spawns = goroutineID()-before > ownGoroutines
		trial.Timed, trial.Untimed = max(last.net()-fixed.net(), 1), untimedOf(last)
		if trial.Untimed >= 2*req.Span { // One stall would end the trial, and shrink every sample to a few units.
			trial.Untimed = min(trial.Untimed, untimedOf(run(units)))
		}
		done := max(float64(trial.Timed)/float64(max(req.Span, fixed.net()/2)), float64(trial.Untimed)/float64(2*req.Span))
		// A first unit can be several times slower than the rest, so it is enough only if it is very long.
		if done >= 1 && (units > 1 || done >= 8) || units == req.MaxUnits {
			break
		}
		growth := min(max(2, int(1.5/done)), 100)
		units = min(units*growth, req.MaxUnits)
	}
	trial.Timed = trial.Timed * time.Duration(units) / time.Duration(units-baseUnits)
	trial.Fixed = max(last.net()-trial.Timed, 0)
	trial.Asleep = max(last.net()-last.cpu-max(fixed.net()-fixed.cpu, 0), 0)
	trial.SetUp += 2 * (fixed.untimed + trial.Fixed)
	trial.NoUnitEnds = unit.ends == 0

	look := func() { trial.lookAround(job) }
	switch {
	case !job.Restarts || runtime.GOMAXPROCS(0) > 1 || units < fewestToPause:
		look()
	default:
		job.withPauses(1, pause{0, look})
	}
	return Reply{Units: units, Checksum: last.checksum, Bytes: last.made.Bytes - min(fixed.made.Bytes, last.made.Bytes), Trial: trial}
}

// fewestToPause is the smallest batch after which a trial pauses the job. A pause takes two more batches, which is
// too slow when units are long.
const fewestToPause = 3

// ownGoroutines is the most goroutine IDs that the harness and the runtime use up in a batch.
const ownGoroutines = 4

// goroutineID starts a goroutine and returns its ID. With one P, IDs count the goroutines that were ever started.
func goroutineID() (id int) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		var header [32]byte
		_, _ = fmt.Sscanf(string(header[:runtime.Stack(header[:], false)]), "goroutine %d", &id)
	}()
	<-done
	return id
}

// lookAround sets LiveBytes, Collection, Goroutines and Ticks. The job's states should be alive when it is called.
func (t *Trial) lookAround(job Job) {
	if job.GC != GCAutomatic {
		return
	}
	runtime.GC() // It ends any collection that is under way.
	before := system.CPUTime()
	runtime.GC()
	t.Collection = system.CPUTime() - before
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	t.LiveBytes = int64(stats.HeapAlloc)
	t.Goroutines = runtime.NumGoroutine() > 1 && hasOtherGoroutines()
	t.Ticks = (t.Goroutines || t.Spawns) && worksWhilePaused()
}

// hasOtherGoroutines reports whether a live goroutine was started by the measured code, and not by the harness.
func hasOtherGoroutines() bool {
	own := regexp.MustCompile(`^(testing\.|os/signal\.|\S+/embedworkload/(harness|gobench|lanes)\.)`)
	return slices.ContainsFunc(slices.Collect(maps.Keys(takeCensus())), func(creator string) bool { return !own.MatchString(creator) })
}

// worksWhilePaused sleeps twice, and reports whether the process used at least 5% of a core both times. The
// threshold allows for the CPU time of waking up, which is up to 0.3 ms in a virtual machine.
func worksWhilePaused() bool {
	const nap, busyShare = 12 * time.Millisecond, 0.05
	debug.FreeOSMemory() // The runtime would otherwise do that meanwhile.
	for range 2 {
		before := system.CPUTime()
		time.Sleep(nap)
		if float64(system.CPUTime()-before) < busyShare*float64(nap) {
			return false
		}
	}
	return true
}
