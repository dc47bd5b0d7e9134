// Package sizing tries each workload, and gives it the units and the method that suit it on this machine.
package sizing

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// This file decides the size and method of samples from the trials. It starts no process.

// thresholds are the tuning constants that apply to every recipe.
var thresholds = struct {
	// memoryOnly is the length of a short sample when only memory is judged.
	memoryOnly time.Duration
	// turn and longTurn are turn lengths in short and long samples: above a switch's cost, below the machine's drift.
	turn, longTurn time.Duration
	// slice is about one time slice of the Linux scheduler.
	slice time.Duration
	// A Go benchmark gets the recipe's number of pairs only if a process takes at most cheapProcess. A workload whose
	// process takes over slowProcess gets only long pairs, which are then cheaper.
	cheapProcess, slowProcess time.Duration
	// shortStretch and longStretch cap the slower side's time, untimed work included, as multiples of the plan.
	shortStretch, longStretch float64
	// negligible is the share of a sample that timed set-up or sleep may take. missedGC is the share of the cost that a
	// sample may miss by containing no garbage collection.
	negligible, missedGC float64
	// Below smallHeap live bytes, Go collects every few MiB. Above it, a sample spans this many collections.
	smallHeap, collections float64
	// costFactor is how much earlier benchmarks must change a benchmark's cost for short samples to mislead.
	costFactor float64
	// onlyLongPairs is the minimum number of pairs for a workload that has only long samples.
	onlyLongPairs int
}{
	memoryOnly: 3 * time.Millisecond, turn: 200 * time.Microsecond, longTurn: 500 * time.Microsecond,
	slice:        3 * time.Millisecond,
	cheapProcess: 25 * time.Millisecond, slowProcess: 120 * time.Millisecond, shortStretch: 3, longStretch: 2,
	negligible: 0.05, missedGC: 0.02, smallHeap: 4 << 20, collections: 3, costFactor: 2, onlyLongPairs: 2,
}

// A trial is one side's measurement of a workload in a brief run.
type trial struct {
	worker.Trial
	units int
	bytes int64
}

// unit is the timed cost of a unit in nanoseconds. gross includes the untimed part.
func (t trial) unit() float64  { return float64(t.Timed) / float64(t.units) }
func (t trial) gross() float64 { return float64(t.Timed+t.Untimed) / float64(t.units) }

// waits reports whether the work sleeps or uses timers, which would keep running during the other side's turns.
func (t trial) waits() bool {
	return t.Ticks || float64(t.Asleep) > thresholds.negligible*float64(t.Timed)
}

// gcUnits is how many units span several collections of a large heap, or 0 if collections cost little.
func (t trial) gcUnits() float64 {
	cycle := float64(t.LiveBytes) / float64(t.bytes) * float64(t.units)
	if float64(t.LiveBytes) <= thresholds.smallHeap || float64(t.Collection) < thresholds.missedGC*cycle*t.unit() {
		return 0
	}
	return thresholds.collections * cycle
}

// trials has one trial for each side, with the candidate's last.
type trials []trial

func (all trials) most(of func(trial) float64) float64 {
	return of(slices.MaxFunc(all, func(a, b trial) int { return cmp.Compare(of(a), of(b)) }))
}

func (all trials) fastestUnit() float64 { return -all.most(func(t trial) float64 { return -t.unit() }) }

func (all trials) any(is func(trial) bool) bool { return slices.ContainsFunc(all, is) }

// usesCores reports whether the work might run on several cores at once.
func (all trials) usesCores() bool {
	return all.any(func(t trial) bool { return t.Goroutines || t.Spawns })
}

// A sizer holds the inputs of sizing, other than the trials.
type sizer struct {
	Options
	recipe catalog.Recipe
	host   evidence.Host
	// cores is the GOMAXPROCS for Go code that can use several. backToBack is the user's flag.
	cores      int
	backToBack bool
}

// size gives a workload its units and methods, from its trials for short and for long samples. short is empty for a
// benchmark that works only after earlier benchmarks have run, as they do in a long sample.
func (s sizer) size(w workload.Workload, short, long trials) workload.Workload {
	shortMisleads := len(short) == 0 || len(w.Earlier) > 0 && costsDiffer(short, long)
	concurrent := short.usesCores() || len(short) == 0 && long.usesCores()
	if shortMisleads {
		short = long
	}
	w.Units, w.GrossUnit = s.shortUnits(short), time.Duration(short.most(trial.gross))+1
	if w.Procs == 0 && s.host.Procs > 1 {
		w.Procs = s.host.Procs
	}
	w.Method, w.Turns = s.method(w, short, w.Units, thresholds.turn)
	w.Staggered = s.Timed && s.recipe.Staggered

	process := time.Duration(short.most(func(t trial) float64 { return float64(t.SetUp) + float64(w.Units)*t.gross() }))
	if s.Timed && s.Pairs == 0 && (process <= thresholds.cheapProcess || !s.recipe.GoCode) {
		w.Pairs = s.recipe.Pairs
	}
	if s.recipe.Long == 0 || s.NoLong {
		return w
	}
	w.Long, w.Shared = s.long(w, long, concurrent), s.recipe.Shared
	if shortMisleads || process > max(thresholds.slowProcess, 2*s.minClockedLength()) {
		w = w.AsLong()
		w.Pairs = max(thresholds.onlyLongPairs, s.Pairs)
	}
	return w
}

func costsDiffer(a, b trials) bool {
	return !slices.EqualFunc(a, b, func(a, b trial) bool { return max(a.unit()/b.unit(), b.unit()/a.unit()) <= thresholds.costFactor })
}

// minClockedLength is the shortest sample that the CPU clock's resolution can time accurately.
func (s sizer) minClockedLength() time.Duration {
	return 2 * gate.LeastClockSteps * s.host.CPUClockStep
}

func (s sizer) shortUnits(all trials) int {
	fastest, length := all.fastestUnit(), float64(thresholds.memoryOnly)
	if s.Timed {
		length = max(float64(s.recipe.Sample), float64(s.minClockedLength()), float64(s.recipe.LeastUnits)*min(fastest, float64(thresholds.slice)))
	}
	// go test would spread set-up that is inside the timer over a second.
	length = max(length, all.most(func(t trial) float64 { return float64(t.Fixed) })/thresholds.negligible)
	units := min(length/fastest, thresholds.shortStretch*length/all.most(trial.gross))
	if s.Timed {
		units = max(units, all.most(trial.gcUnits))
	}
	if s.Benchtime.Time > 0 {
		units = min(units, float64(s.Benchtime.Time)/fastest)
	}
	return s.recipe.Fit(units, min(s.recipe.MaxUnits, cmp.Or(s.Benchtime.Units, s.recipe.MaxUnits)))
}

func (s sizer) method(w workload.Workload, all trials, units int, turn time.Duration) (method workload.Method, turns int) {
	fastest := all.fastestUnit()
	// Without the wait clock, a busy machine looks like sleep. Lua seldom sleeps, so its short samples ignore that.
	trustWaits := s.host.WaitClock || s.recipe.GoCode || w.Long != nil
	switch slow := fastest > float64(thresholds.slice); {
	case s.recipe.EveryCore && !s.backToBack:
		return workload.Turns, max(1, units/s.recipe.Step) // All its threads rest between rounds.
	case w.Exclusive != "" || w.Procs > s.host.Procs:
		return workload.OneAtATime, 0
	case trustWaits && all.any(trial.waits), all.any(func(t trial) bool { return t.NoUnitEnds }):
		return workload.BackToBack, 1
	case slow && s.recipe.GoCode:
		// After the other side's long turn, Go would run the benchmark's other goroutines before the timer starts.
		return workload.BackToBack, 1
	case slow && s.host.Procs == 1 && !s.backToBack && s.host.Pinned && s.host.WaitClock:
		// A turn cannot end within a unit, but the scheduler can interrupt one. That needs
		// both workers on one core, and a clock that leaves out the other's slices.
		return workload.Together, 0
	}
	return s.inTurns(min(units, int(fastest*float64(units)/float64(turn))))
}

// inTurns returns the method for alternating in the given number of turns. With GOMAXPROCS above 1 it runs whole samples
// instead, since a worker's other threads would keep working, untimed, during the other side's turns.
func (s sizer) inTurns(turns int) (workload.Method, int) {
	if s.host.Procs > 1 || s.backToBack {
		return workload.BackToBack, 1
	}
	return workload.Turns, max(1, turns)
}

// longProcs is the GOMAXPROCS of a workload's long samples, or 0 for the host's.
func (s sizer) longProcs(w workload.Workload, concurrent bool) int {
	if (s.recipe.EveryCore || s.recipe.GoCode && concurrent) && s.cores > s.host.Procs {
		return s.cores
	}
	return w.Procs
}

// long plans the long samples. It sizes them by the candidate's speed, so that the candidate runs the full length.
func (s sizer) long(w workload.Workload, all trials, concurrent bool) *workload.Long {
	length := float64(cmp.Or(s.Benchtime.Time, max(s.recipe.Long, s.Focus[w.Name])))
	slowest := all.most(trial.gross)
	units := min(length/all[len(all)-1].unit(), thresholds.longStretch*length/slowest)
	units = max(units, min(all.most(trial.gcUnits), thresholds.collections*units))

	long := &workload.Long{Units: s.Benchtime.Units, Procs: s.longProcs(w, concurrent)}
	if long.Units == 0 {
		long.Units = s.recipe.Fit(units, workload.LongUnitLimit)
		long.Length = time.Duration(float64(long.Units) * all[len(all)-1].unit())
		planned := max(length, float64(long.Units)*slowest) + all.most(func(t trial) float64 { return float64(t.SetUp) })
		long.Limit = time.Duration(thresholds.longStretch * planned)
	}
	if s.recipe.EveryCore {
		slowest = all.most(trial.unit) // Its untimed part is the wait for cores, which small batches would add to.
	}
	long.Batch = s.recipe.Fit(float64(s.recipe.Sample)/slowest, min(s.recipe.MaxUnits, long.Units))

	w.Procs, w.Long = long.Procs, long
	long.Method, long.Turns = s.method(w, all, long.Units, thresholds.longTurn)
	// Go code may start to wait late in a run, and a goroutine may have a ticker too slow for a trial to see.
	ownClock := s.recipe.GoCode || long.Method == workload.BackToBack || all.any(func(t trial) bool { return t.Goroutines })
	switch {
	case long.Method == workload.OneAtATime || !ownClock:
	case s.host.Pinned && s.host.Jobs > 1 && !s.backToBack:
		long.Method, long.Turns = workload.SideBySide, 0
	default:
		long.Method, long.Turns = workload.BackToBack, 1
	}
	return long
}

// AtScale gives workloads the catalog's units, times scale, and their method.
func AtScale(s *collect.Sampler, workloads []workload.Workload, scale float64) []workload.Workload {
	const (
		// fixedTurns makes a turn of a sample at scale 1 about 1 ms.
		// Shorter ones would dilute ratios: in a ring, each turn starts with a cold cache.
		fixedTurns = 96
		// noGCTurns is for a workload that runs with the collector off, and so keeps faulting in new pages. Short turns
		// spread a run of slow page faults over the whole ring.
		noGCTurns = 256
		// codePlacements is how many places in physical memory a sample runs its code from. With this many, one slow
		// placement stays within the noise guard.
		codePlacements = 4
	)
	sized := slices.Clone(workloads)
	for i := range sized {
		w := &sized[i]
		w.Units = int(min(max(1, math.Round(float64(catalog.EntryOf(*w).Units)*scale)), workload.UnitLimit))
		turns := float64(fixedTurns)
		if w.GCMode == workload.GCOff {
			turns = noGCTurns
		}
		w.Method, w.Turns = sizer{host: s.Host, backToBack: s.BackToBack}.inTurns(min(int(turns*max(scale, 1)), w.Units))
		if w.Kind.Spec().Repeats && w.Turns >= fixedTurns {
			w.MoveCodeEvery = w.Turns / codePlacements
		}
	}
	return sized
}
