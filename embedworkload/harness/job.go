package harness

import (
	"math"
	"runtime/debug"

	"github.com/embedbench/embedbench/embedworkload/allocs"
)

// A GCMode says how the garbage collector runs while a job is measured.
type GCMode string

// The modes. All but GCAutomatic turn automatic collection off.
const (
	GCAutomatic GCMode = "automatic"
	GCOff       GCMode = "off"
	// GCEvery64 is for a job that forces a collection itself, after every 64 units.
	GCEvery64 GCMode = "forced_every_64"
	// GCEachUnit is for a job that forces a collection in every unit.
	GCEachUnit GCMode = "forced_each_unit"
	// GCRetained is for a job whose units stay alive. The harness collects before
	// and after, and reports the growth. In between, whether a growing heap got two
	// collections or three would be chance, and would move the CPU time by over 10%.
	GCRetained GCMode = "retained"
)

// Apply puts the mode in force and returns a function that undoes it.
func (m GCMode) Apply() (restore func()) {
	if m == GCAutomatic {
		return func() {}
	}
	percent := debug.SetGCPercent(-1)
	return func() { debug.SetGCPercent(percent) }
}

// PilesUp reports whether garbage accumulates during a batch, so that the caller must collect after it.
func (m GCMode) PilesUp() bool { return m == GCOff || m == GCRetained }

// A Job is prepared work that can run any number of times, in batches of units.
// Only GC and Run are required.
type Job struct {
	GC GCMode
	// Stage makes the inputs of the next batch, outside the measured interval.
	Stage func(units int)
	// Run is the measured interval. It calls [EndUnit] after each unit, and
	// returns a checksum of what the units produced.
	Run func(units int) (checksum uint64)
	// Verify runs after the interval. It completes Run's checksum, and calls [abort.Failf] if that is wrong.
	Verify func(units int, checksum uint64) uint64
	// Release drops references that are not part of the work, before the live heap is measured.
	Release func()

	// WholeHeap has a retained job report all that is alive, and not only the growth.
	WholeHeap bool
	// Restarts is set if each batch runs the work from scratch, as one call of a benchmark that loops over b.N does.
	// Such a batch starts with a collection, and then calls [Stagger]. What it sets up lives only until it ends.
	Restarts bool
	// Warmed is how many units of warm-up its preparing has taken the place of.
	Warmed int
	// Complete adds what only the job knows to a reply.
	Complete func(*Reply)
	// Transcribe runs units, and returns the text of what they print and return.
	Transcribe func(units int) (text string, checksum uint64)
}

func (j Job) stage(units int) {
	if j.Stage != nil {
		j.Stage(units)
	}
}

func (j Job) verify(units int, checksum uint64) uint64 {
	if j.Verify == nil {
		return checksum
	}
	return j.Verify(units, checksum)
}

// Exercise stages, runs and verifies a batch without measuring it, and returns its checksum.
func (j Job) Exercise(units int) uint64 {
	if units == 0 {
		return 0
	}
	j.stage(units)
	return j.verify(units, j.Run(units))
}

// A typicalUnit is the mean of the units of a warm-up.
type typicalUnit struct {
	bytes uint64
	// ends is the number of EndUnit calls per unit. A user's benchmark can make any number.
	ends float64
}

func (u typicalUnit) endsIn(units int) int { return int(math.Round(u.ends * float64(units))) }

func (j Job) warmUp(units int) typicalUnit {
	if units == 0 {
		return typicalUnit{ends: 1}
	}
	var made allocs.Count
	ends := countEnds(func() { made = allocs.Of(func() { j.Exercise(units) }) })
	return typicalUnit{made.Bytes / uint64(units), float64(ends) / float64(units)}
}

// countEnds counts the calls of EndUnit that work makes.
func countEnds(work func()) int {
	unitHook.left = math.MaxInt
	work()
	ends := math.MaxInt - unitHook.left
	unitHook.left = 0
	return ends
}

// unitHook calls run when left, a count of units, reaches 0. At 0 it is off.
var unitHook struct {
	left int
	run  func()
}

// EndUnit tells the harness that one more unit is done, so that it can end a turn.
// It costs about a nanosecond, and does nothing outside a measured interval.
func EndUnit() {
	if unitHook.left > 0 {
		unitHook.left--
		if unitHook.left == 0 {
			unitHook.run()
		}
	}
}
