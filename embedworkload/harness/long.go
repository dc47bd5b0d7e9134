package harness

import (
	"runtime"
	"time"

	"github.com/embedbench/embedbench/embedworkload/system"
)

// A longRun measures req.MaxUnits units in one process, to include costs that appear only as a process ages. It
// stops early, with fewer units, rather than go far past req.Span.
type longRun struct {
	job   Job
	req   Request
	unit  typicalUnit
	timer *turnTimer
	reply Reply
}

func takeLongSample(job Job, req Request) Reply {
	defer job.GC.Apply()()
	if !req.CountsLeaks || job.Restarts {
		return newLongRun(job, req).measure()
	}
	// The count begins before the warm-up, as it empties every sync.Pool.
	count, untimed := &leakCount{job: job}, system.CPUTime()
	job.stage(req.Units) // Its end includes the inputs of a batch.
	count.begin(takeCensus())
	untimed = system.CPUTime() - untimed

	reply := newLongRun(job, req).measure()

	measuredAt := system.CPUTime()
	unitHook.run = nil // It would keep the timer alive.
	left := count.end()
	reply.LongLeftovers = &left
	reply.UntimedNS += int64(untimed + system.CPUTime() - measuredAt)
	return reply
}

func newLongRun(job Job, req Request) *longRun {
	run := &longRun{job: job, req: req}
	run.unit, run.timer = job.ready(req, req.MaxUnits)
	if !job.Restarts {
		collect()
	}
	return run
}

func (r *longRun) measure() Reply {
	r.timer.begin(r.unit.endsIn(r.req.MaxUnits + r.req.ExtraUnits))
	if unitHook.left == 0 && runtime.GOMAXPROCS(0) == 1 {
		yieldEvery(max(1, r.unit.endsIn(r.req.MaxUnits)/yields))
	}
	if r.job.Restarts {
		r.inOneBatch()
	} else {
		r.inBatches(r.req.MaxUnits)
	}
	reply := r.reply
	reply.Bytes, reply.Allocs = r.timer.made.Bytes, r.timer.made.Objects
	if r.req.ExtraUnits > 0 {
		r.inBatches(r.req.ExtraUnits)
	}
	r.timer.finish()
	r.timer.report(&reply)
	reply.PeakRSS = system.PeakRSS()
	return reply
}

// yields is how many times a run without turns yields to the collector: about once every half millisecond.
const yields = 2048

// yieldEvery yields after every ends calls of EndUnit, as the end of a turn does. With one P, a collection would
// otherwise last many milliseconds, with write barriers on, which a program on several cores does not pay for.
func yieldEvery(ends int) {
	unitHook.left, unitHook.run = ends, func() {
		unitHook.left = ends
		runtime.Gosched()
	}
}

// batch runs a batch, and returns how long it took, including the work done with the timer stopped.
func (r *longRun) batch(units int) time.Duration {
	net, cpu := r.timer.net(), system.CPUTime()
	checksum := r.timer.timeBatch(r.job, units)
	took := max(r.timer.net()-net, (system.CPUTime()-cpu)/time.Duration(runtime.GOMAXPROCS(0)))
	r.timer.between(func() {
		r.reply.Units, r.reply.Checksum = units, r.job.verify(units, checksum)
		if r.job.GC.PilesUp() {
			collect()
		}
	})
	r.reply.TotalUnits += units
	r.reply.TotalChecksum = r.reply.TotalChecksum*31 + r.reply.Checksum
	return took
}

// inBatches runs units in batches of req.Units, which bounds memory as in a short sample. The remainder runs first,
// so that a run which is cut short is a prefix of the full run.
func (r *longRun) inBatches(units int) {
	var spent time.Duration
	for units > 0 && (r.req.Span == 0 || spent < r.req.Span) {
		size := (units-1)%r.req.Units + 1
		spent += r.batch(size)
		units -= size
	}
}

// inOneBatch runs a job with Restarts set as a single batch. A batch cannot be cut short, so it first runs a
// hundredth and a tenth of the units, to estimate how many fit in req.Span. Only the last batch counts.
func (r *longRun) inOneBatch() {
	units := r.req.MaxUnits
	if r.req.Span > 0 && units >= 100 {
		few, more := units/100, units/10
		tookFew := r.batch(few)
		if tookFew > r.req.Span/2 {
			return
		}
		r.forget()
		tookMore := r.batch(more)
		if units = unitsWithin(r.req.Span, step{few, tookFew}, step{more, tookMore}, units); units < 2*more {
			return
		}
		r.forget()
	}
	r.batch(units)
}

func (r *longRun) forget() { r.timer.cost, r.reply = cost{}, Reply{} }

// A step is a batch, and how long it took.
type step struct {
	units int
	took  time.Duration
}

// unitsWithin estimates how many units, up to most, fit in span. If the cost per unit rose from the smaller step to
// the larger, it assumes that the cost keeps rising at that rate.
func unitsWithin(span time.Duration, smaller, larger step, most int) int {
	perUnit := func(s step) float64 { return float64(s.took) / float64(s.units) }
	rise := max(0, perUnit(larger)-perUnit(smaller)) / float64(larger.units-smaller.units)
	// If the cost per unit fell, fixed set-up was spread over more units, so use the marginal cost.
	each := min(perUnit(larger), float64(larger.took-smaller.took)/float64(larger.units-smaller.units))
	units := most
	for units > larger.units {
		more := float64(units - larger.units)
		if float64(larger.took)+more*each+float64(units)*more*rise <= float64(span) {
			break
		}
		units -= larger.units
	}
	return units
}
