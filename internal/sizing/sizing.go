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

// This file is all that decides the size and the method of a workload's samples. It starts no process.

// thresholds are the numbers of sizing that are the same for every recipe.
var thresholds = struct {
	// counting is enough for a short sample when only memory is judged.
	counting time.Duration
	// turn is short against a host's changes of speed, and long against passing the token. A long sample has more to average over.
	turn, longTurn time.Duration
	// slice is about how long Linux lets one of two busy processes run.
	slice time.Duration
	// cheapProcess is the most that a process may take for the recipe's pairs to be affordable.
	// Past dearProcess, even the fewest short pairs would take longer than long ones.
	cheapProcess, dearProcess time.Duration
	// shortStretch and longStretch are how many times the planned length the slower side may take, stopped timer and all.
	shortStretch, longStretch float64
	// negligible is the share of a sample that set-up inside the timer or sleep may make up, and
	// missedCollecting the share of the cost that it may lose by holding no collection.
	negligible, missedCollecting float64
	// smallHeap is the live heap below which Go collects every few MiB, and collections how many a sample spans above it.
	smallHeap, collections float64
	// unlike is the factor by which a benchmark's cost must depend on earlier ones for short samples to be untrue.
	unlike float64
	// onlyLongPairs is the least number for a workload that has no short pairs.
	onlyLongPairs int
}{
	counting: 3 * time.Millisecond, turn: 200 * time.Microsecond, longTurn: 500 * time.Microsecond,
	slice:        3 * time.Millisecond,
	cheapProcess: 25 * time.Millisecond, dearProcess: 120 * time.Millisecond, shortStretch: 3, longStretch: 2,
	negligible: 0.05, missedCollecting: 0.02, smallHeap: 4 << 20, collections: 3, unlike: 2, onlyLongPairs: 2,
}

// A trial is what one side showed of a workload, over so many units.
type trial struct {
	worker.Trial
	units int
	bytes int64
}

// unit is the timed cost of a unit in nanoseconds, and gross all that it takes.
func (t trial) unit() float64  { return float64(t.Timed) / float64(t.units) }
func (t trial) gross() float64 { return float64(t.Timed+t.Untimed) / float64(t.units) }

// waits reports whether the work depends on a clock, which would run on in a partner's turns.
func (t trial) waits() bool {
	return t.Ticks || float64(t.Asleep) > thresholds.negligible*float64(t.Timed)
}

// collectingUnits is how many units span several collections of a large heap. It is 0 if those cost little.
func (t trial) collectingUnits() float64 {
	cycle := float64(t.LiveBytes) / float64(t.bytes) * float64(t.units)
	if float64(t.LiveBytes) <= thresholds.smallHeap || float64(t.Collection) < thresholds.missedCollecting*cycle*t.unit() {
		return 0
	}
	return thresholds.collections * cycle
}

// trials are those of each side, with the candidate's last.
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

// A sizer has all that sizing goes by, besides the trials.
type sizer struct {
	Options
	recipe catalog.Recipe
	host   evidence.Host
	// cores is the GOMAXPROCS for Go code that can use several. backToBack is the user's flag.
	cores      int
	backToBack bool
}

// size gives a workload its units and methods. short and long are its trials as each kind of sample would
// run it. short is empty if it runs only after the benchmarks that precede a long sample.
func (s sizer) size(w workload.Workload, short, long trials) workload.Workload {
	untrue := len(short) == 0 || len(w.Earlier) > 0 && unlike(short, long)
	concurrent := short.usesCores() || len(short) == 0 && long.usesCores()
	if untrue {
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
	if untrue || process > max(thresholds.dearProcess, 2*s.coarsest()) {
		w = w.AsLong()
		w.Pairs = max(thresholds.onlyLongPairs, s.Pairs)
	}
	return w
}

func unlike(a, b trials) bool {
	return !slices.EqualFunc(a, b, func(a, b trial) bool { return max(a.unit()/b.unit(), b.unit()/a.unit()) <= thresholds.unlike })
}

// coarsest is the length that a sample needs for the CPU clock to step many times in it.
func (s sizer) coarsest() time.Duration { return 2 * gate.LeastClockSteps * s.host.CPUClockStep }

func (s sizer) shortUnits(all trials) int {
	fastest, length := all.fastestUnit(), float64(thresholds.counting)
	if s.Timed {
		length = max(float64(s.recipe.Sample), float64(s.coarsest()), float64(s.recipe.LeastUnits)*min(fastest, float64(thresholds.slice)))
	}
	// go test would spread set-up that is inside the timer over a second.
	length = max(length, all.most(func(t trial) float64 { return float64(t.Fixed) })/thresholds.negligible)
	units := min(length/fastest, thresholds.shortStretch*length/all.most(trial.gross))
	if s.Timed {
		units = max(units, all.most(trial.collectingUnits))
	}
	if s.Benchtime.Time > 0 {
		units = min(units, float64(s.Benchtime.Time)/fastest)
	}
	return s.recipe.Fit(units, min(s.recipe.Most, cmp.Or(s.Benchtime.Units, s.recipe.Most)))
}

func (s sizer) method(w workload.Workload, all trials, units int, turn time.Duration) (method workload.Method, turns int) {
	fastest := all.fastestUnit()
	// Without the wait clock, a busy machine looks like sleep. Lua seldom sleeps, so only its long samples allow for that.
	tellsWaits := s.host.WaitClock || s.recipe.GoCode || w.Long != nil
	switch slow := fastest > float64(thresholds.slice); {
	case w.Exclusive != "" || w.Procs > s.host.Procs:
		return workload.OneAtATime, 0
	case tellsWaits && all.any(trial.waits), all.any(func(t trial) bool { return t.NoUnitEnds }):
		return workload.BackToBack, 1
	case slow && s.recipe.GoCode:
		// After so long a wait, Go would let a benchmark's other goroutines run before its turn is timed.
		return workload.BackToBack, 1
	case slow && s.host.Procs == 1 && !s.backToBack && s.host.Pinned && s.host.WaitClock:
		// A turn cannot end within a unit, but the scheduler can interrupt one. That needs
		// both workers on one core, and a clock that leaves out the other's slices.
		return workload.Together, 0
	}
	return s.inTurns(min(units, int(fastest*float64(units)/float64(turn))))
}

// inTurns asks for up to so many turns. A worker with several Ps takes just one: it could
// not stop its other Ps from working, untimed, in its partner's turns.
func (s sizer) inTurns(turns int) (workload.Method, int) {
	if s.host.Procs > 1 || s.backToBack {
		return workload.BackToBack, 1
	}
	return workload.Turns, max(1, turns)
}

// longProcs is the GOMAXPROCS of a workload's long samples, or 0 for the host's.
func (s sizer) longProcs(w workload.Workload, concurrent bool) int {
	if s.recipe.GoCode && concurrent && s.cores > s.host.Procs {
		return s.cores
	}
	return w.Procs
}

// long has the candidate work for the whole length, however slow it is: that is a finding, and no reason to see less.
func (s sizer) long(w workload.Workload, all trials, concurrent bool) *workload.Long {
	length := float64(cmp.Or(s.Benchtime.Time, max(s.recipe.Long, s.Focus[w.Name])))
	slowest := all.most(trial.gross)
	units := min(length/all[len(all)-1].unit(), thresholds.longStretch*length/slowest)
	units = max(units, min(all.most(trial.collectingUnits), thresholds.collections*units))

	long := &workload.Long{Units: s.Benchtime.Units, Procs: s.longProcs(w, concurrent)}
	if long.Units == 0 {
		long.Units = s.recipe.Fit(units, workload.LongUnitLimit)
		long.Length = time.Duration(float64(long.Units) * all[len(all)-1].unit())
		planned := max(length, float64(long.Units)*slowest) + all.most(func(t trial) float64 { return float64(t.SetUp) })
		long.Limit = time.Duration(thresholds.longStretch * planned)
	}
	long.Batch = s.recipe.Fit(float64(s.recipe.Sample)/slowest, min(s.recipe.Most, long.Units))

	w.Procs, w.Long = long.Procs, long
	long.Method, long.Turns = s.method(w, all, long.Units, thresholds.longTurn)
	// Go code can begin to wait at any age, and a goroutine can have a ticker that is too slow for a trial to see.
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
		// pilingTurns are for a workload that takes fresh memory all the time. A stretch of pages that
		// is slow to fault in is then shared by the whole ring, and does not fall on a few workers.
		pilingTurns = 256
		// codePlacements is how many places in physical memory a sample runs its code from.
		// One bad place of so many stays within the noise guard.
		codePlacements = 4
	)
	sized := slices.Clone(workloads)
	for i := range sized {
		w := &sized[i]
		w.Units = int(min(max(1, math.Round(float64(catalog.EntryOf(*w).Units)*scale)), workload.UnitLimit))
		turns := float64(fixedTurns)
		if w.GCMode == workload.GCOff {
			turns = pilingTurns
		}
		w.Method, w.Turns = sizer{host: s.Host, backToBack: s.BackToBack}.inTurns(min(int(turns*max(scale, 1)), w.Units))
		if w.Kind.Spec().Repeats && w.Turns >= fixedTurns {
			w.MoveCodeEvery = w.Turns / codePlacements
		}
	}
	return sized
}
