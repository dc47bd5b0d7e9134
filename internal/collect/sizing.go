package collect

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

const (
	// sampleTime spans several collections. Much of a pair's noise comes with the
	// process, so many short samples give a better ratio than few long ones.
	sampleTime = 10 * time.Millisecond
	// briefTime takes its place for a workload of a broad suite, in a run of over fewWorkloads. In a smaller one, linking takes the time.
	briefTime, fewWorkloads = 3 * time.Millisecond, 24
	// countingTime is enough when only memory is judged.
	countingTime = 3 * time.Millisecond
	// scaleOneTime is roughly how long the catalog's units take.
	scaleOneTime = 80 * time.Millisecond
	// longestForSetUp bounds how far a sample is lengthened to outweigh its set-up.
	longestForSetUp = time.Second
	// fixedShare is the most of a benchmark's interval that should be the same whatever its units.
	fixedShare = 0.05
	// slowSideLimit keeps a far slower side, or work with the timer stopped, from making the run long.
	slowSideLimit = 8

	// turnTime is short against a host's changes of speed, and long against passing the token.
	turnTime = 160 * time.Microsecond
	// schedulerSlice is about how long Linux lets one of two busy processes run.
	schedulerSlice = 3 * time.Millisecond
	// leastAlternations is how often the sides should take over from each other in a sample.
	leastAlternations, briefAlternations = 16, 6

	// timedPairs is the least number for a workload whose wall time is judged, unless a sample takes over longSample.
	timedPairs = 30
	longSample = 250 * time.Millisecond
)

// A Sizing says what samples are needed for.
type Sizing struct {
	// Timed is set if times are judged, and not only memory.
	Timed bool
	// CheckScripts has scripts give the same output on both engines.
	CheckScripts bool
	// CutShort stops a candidate that is far slower than the reference on a growth workload, as an overrun.
	CutShort bool
}

// A Sized workload has one unit count for both sides.
type Sized struct {
	evidence.Workload
	// UnitTime is that of the slower side.
	UnitTime time.Duration
	// Overrun, if set, is why the workload has no size, and gets no samples.
	Overrun *evidence.Overrun
}

// Size finds, by trial, the units and the method that suit each workload on this machine.
// It leaves out the workloads that fail, and lists them.
func (s *Sampler) Size(ctx context.Context, workloads []evidence.Workload, sizing Sizing) ([]Sized, []evidence.Failure, error) {
	return prepareEach(ctx, s, "sizing samples", workloads, func(ctx context.Context, w evidence.Workload) (Sized, error) {
		if sizing.CutShort && w.Kind == evidence.Growth {
			if overrun, err := s.findOverrun(ctx, w); overrun != nil || err != nil {
				return Sized{Workload: w, Overrun: overrun}, err
			}
		}
		sized, err := s.size(ctx, w, sizing.Timed, usualTime(w, len(workloads)))
		if err == nil && sizing.CheckScripts && w.Kind == evidence.Script {
			err = s.checkScript(ctx, sized.Workload)
		}
		return sized, err
	})
}

// prepareEach prepares every workload on the lanes. Its error is only for what ends the whole run.
func prepareEach[T any](
	ctx context.Context, s *Sampler, phase string, workloads []evidence.Workload,
	prepare func(context.Context, evidence.Workload) (T, error),
) (ready []T, failures []evidence.Failure, err error) {
	results, errs := make([]T, len(workloads)), make([]error, len(workloads))
	err = s.each(ctx, phase, len(workloads), func(ctx context.Context, i int) error {
		results[i], errs[i] = prepare(ctx, workloads[i])
		return context.Cause(ctx)
	})
	for i, w := range workloads {
		if errs[i] != nil {
			failures = append(failures, evidence.Failure{Workload: w.Name, Error: errs[i].Error()})
		} else {
			ready = append(ready, results[i])
		}
	}
	return ready, failures, err
}

// A trial is what a sample of so many units took, in nanoseconds.
type trial struct {
	units int
	// fastest and slowest are the intervals of the two sides. stopped is the most that one spent with its timer stopped.
	fastest, slowest, stopped float64
	// setUp is the least CPU time that a side spent outside its units.
	setUp float64
	// bytes is the most that a side allocated.
	bytes float64
	// oneTurn is set if a side has no place at which a turn could end.
	oneTurn bool
}

// try takes one sample on each side. It adds what they show of a script to the workload.
func (s *Sampler) try(ctx context.Context, w *evidence.Workload, units int) (trial, error) {
	t := trial{units: units, fastest: math.Inf(1), setUp: math.Inf(1)}
	for _, of := range s.sides() {
		reply, err := s.ask(ctx, of, *w, s.sampleRequest(units), 0)
		if err != nil {
			return t, err
		}
		w.Hosting.RestoreInputs = reply.ChangesInputs
		*w = catalog.WithFiles(*w, reply.Files)
		took := float64(reply.NetWallNS())
		t.fastest, t.slowest, t.stopped = min(t.fastest, took), max(t.slowest, took), max(t.stopped, float64(reply.StoppedNS))
		t.setUp = min(t.setUp, float64(reply.NetCPUNS())-took*float64(s.Host.Procs)-took/float64(units))
		t.bytes, t.oneTurn = max(t.bytes, float64(reply.Bytes)), t.oneTurn || reply.NoUnitEnds
	}
	return t, nil
}

// fixedCost is the part of the interval that does not grow with the units, going by an earlier trial.
// With nothing to go by, it may be all.
func (t trial) fixedCost(first trial) float64 {
	if t.units == first.units {
		return t.fastest
	}
	perUnit := max(t.fastest-first.fastest, 0) / float64(t.units-first.units)
	return max(first.fastest-perUnit*float64(first.units), 0)
}

func (s *Sampler) size(ctx context.Context, w evidence.Workload, timed bool, usual time.Duration) (Sized, error) {
	step, most := catalog.UnitRange(w)
	fit := func(units float64) int { return min(max(1, int(math.Round(units/float64(step))))*step, most) }
	// The first trial is short, but long enough to tell a unit's time.
	units := fit(float64(catalog.EntryOf(w).Units) * float64(usual/2) / float64(scaleOneTime))
	if most < evidence.UnitLimit {
		units = fit(float64(most) / 8) // Its units are bounded by memory, not by time.
	}
	var first trial
	for {
		t, err := s.try(ctx, &w, units)
		if err != nil {
			return Sized{}, err
		}
		first = cmp.Or(first, t)
		wanted := s.wantedTime(w, t, timed, usual)
		if w.Kind == evidence.Benchmark {
			// A benchmark may have set-up inside its timer, which go test would spread over a second.
			wanted = max(wanted, min(t.fixedCost(first)/fixedShare, float64(longestForSetUp)))
		}
		growth := wanted / max(t.fastest, max(t.slowest, t.stopped)/slowSideLimit)
		w.Units = fit(float64(units) * min(growth, 100))
		settled := growth < 4
		if w.Kind == evidence.Benchmark || len(w.Hosting.Globals)+len(w.Hosting.Args) > 0 {
			// Such work can turn out otherwise with more units, so samples get no more than were tried.
			if settled = growth < 1.25; settled {
				w.Units = min(w.Units, units)
			}
		}
		if settled || w.Units == units {
			s.chooseMethod(&w, t, timed)
			w.Staggered = timed && catalog.IsBroad(w) && w.Kind.Repeats() && t.bytes*float64(w.Units)/float64(units) > cycleBytes/2
			return Sized{Workload: w, UnitTime: time.Duration(t.slowest/float64(units)) + 1}, nil
		}
		units = w.Units
	}
}

// usualTime is how long the interval of one of so many workloads is, unless its units or its set-up are slow.
func usualTime(w evidence.Workload, workloads int) time.Duration {
	if catalog.IsBroad(w) && workloads > fewWorkloads {
		return briefTime
	}
	return sampleTime
}

// wantedTime is how long the faster side's interval should be, in nanoseconds.
func (s *Sampler) wantedTime(w evidence.Workload, t trial, timed bool, usual time.Duration) float64 {
	if !timed {
		return float64(countingTime)
	}
	// A coarse CPU clock must still step many times in a sample.
	wanted := float64(2 * gate.LeastClockSteps * s.Host.CPUClockStep)
	if !w.Kind.Repeats() {
		return max(wanted, float64(sampleTime/2)) // The collections and the reading back take as long again.
	}
	unit := t.fastest / float64(t.units)
	if usual == briefTime {
		return max(wanted, float64(briefTime), briefAlternations*min(unit, float64(schedulerSlice)))
	}
	return max(wanted, float64(sampleTime), leastAlternations*min(unit, float64(schedulerSlice)),
		min(2*t.setUp, float64(longestForSetUp))) // The cpu cell covers the whole process, and should not be mostly set-up.
}

func (s *Sampler) chooseMethod(w *evidence.Workload, t trial, timed bool) {
	unit := time.Duration(t.fastest / float64(t.units))
	interval := time.Duration(t.fastest * float64(w.Units) / float64(t.units))
	if timed && w.Kind.Repeats() && interval < longSample && !catalog.IsBroad(*w) {
		w.Pairs = timedPairs
	}
	s.takeTurns(w, int(interval/turnTime))
	switch long := unit > schedulerSlice; {
	case t.oneTurn, long && w.Kind == evidence.Benchmark:
		// After so long a wait, Go would let a benchmark's other goroutines run before its turn is timed.
		w.Method, w.Turns = evidence.BackToBack, 1
	case long && w.Method == evidence.Turns && s.Host.Pinned && s.Host.WaitClock:
		// A turn cannot end within a unit, but the scheduler can interrupt one. That needs
		// both workers on one core, and a clock that leaves out the other's slices.
		w.Method, w.Turns = evidence.Together, 0
	}
}

// takeTurns gives a workload up to so many turns. A worker with several Ps takes just
// one: it could not stop its other Ps from working, untimed, in its partner's turns.
func (s *Sampler) takeTurns(w *evidence.Workload, turns int) {
	w.Method, w.Turns = evidence.Turns, max(1, min(turns, w.Units))
	if s.Host.Procs > 1 || s.backToBack {
		w.Method, w.Turns = evidence.BackToBack, 1
	}
}
