package collect

import (
	"math/bits"
	"slices"
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// A keeper gives the number of entries that an engine holds after so many units.
type keeper func(units int) int

func nothing(int) int         { return 0 }
func unbounded(units int) int { return units }
func doubling(units int) int  { return 1 << bits.Len(uint(units)) }
func fifo(size int) keeper    { return func(units int) int { return min(units, size) } }
func cleared(size int) keeper { return func(units int) int { return units % size } }

// entryBytes is the size of an entry, which has ten objects.
const entryBytes = 400

// keeping makes a fake whose sides keep entries, and a run of so many scripts with the leak gate on.
func keeping(t *testing.T, candidate, reference keeper, scripts int) (*fake, *synthetic.Run) {
	f, run := newFake(t), synthetic.New(evidence.Sequential, synthetic.Scripts(scripts)...)
	f.unit, run.Policy.Gates.Leaks = 30*time.Microsecond, synthetic.LeakLimits()
	f.edit = func(_ workload.Workload, call worker.Call, _ int, reply *worker.Reply) error {
		req, entries := call.Request, side.Pair[keeper]{Candidate: candidate, Reference: reference}.Of(call.Binary.Side)
		between := func(from, to int) metric.Leftovers {
			added := int64(entries(to) - entries(from))
			return metric.Leftovers{Objects: 10 * added, Bytes: entryBytes * added}
		}
		reply.Leftovers = between(req.Warmup, req.Warmup+req.Units)
		done := req.Units
		for i, gap := range req.Gaps {
			done += gap
			reply.Readings[i] = between(req.Units, done)
		}
		return nil
	}
	return f, run
}

func TestCachesAndLeaks(t *testing.T) {
	const pass, fail, largest = evidence.Pass, evidence.Regression, 65_536
	const full = largest * entryBytes
	for name, c := range map[string]struct {
		candidate, reference keeper
		status               evidence.Status
		mark                 evidence.Mark
		held                 bool
	}{
		"the largest cache":        {fifo(largest), nothing, pass, evidence.Bounded, true},
		"one that is cleared":      {cleared(largest), nothing, pass, evidence.Bounded, true},
		"no bound":                 {unbounded, nothing, fail, "", false},
		"a buffer that doubles":    {doubling, nothing, fail, "", false},
		"twice the largest cache":  {fifo(2 * largest), nothing, fail, "", false},
		"a cache on both sides":    {fifo(largest), fifo(largest), pass, evidence.Bounded, true},
		"a cache loses its bound":  {unbounded, fifo(largest), fail, "", false},
		"a cache gets a bound":     {fifo(largest), unbounded, pass, evidence.Better, true},
		"a cache is taken out":     {nothing, fifo(largest), pass, "", false},
		"a leak is fixed":          {nothing, unbounded, pass, evidence.Better, false},
		"a leak is on either side": {unbounded, unbounded, pass, evidence.SharedLeak, false},
	} {
		f, run := keeping(t, c.candidate, c.reference, 1)
		_, result := f.sequential(run)
		for _, m := range []metric.Metric{metric.LeakedObjects, metric.LeakedBytes} {
			cell := result.Cell(run.Policy.Workloads[0].Name, m)
			if cell.Status != c.status || cell.Mark != c.mark || (cell.Held != nil) != c.held {
				t.Errorf("%s: %+v", name, cell)
			} else if c.held && m == metric.LeakedBytes && (*cell.Held < 0.9*full || *cell.Held > full) {
				t.Errorf("%s holds %g bytes", name, *cell.Held)
			}
		}
	}
}

// The highest early reading must be near the peak of a cache that is cleared when full, whatever its size.
func TestReadingsFitEveryCycle(t *testing.T) {
	gaps := cacheGaps(gate.FullCacheUnits)
	var missed []int
	for size := 64; size <= 65_536; size++ {
		var entries []int
		done := 1
		for _, gap := range gaps {
			done += gap
			entries = append(entries, done%size)
		}
		early, late := entries[:1+earlyReadings], entries[1+earlyReadings:]
		if peak := slices.Max(early); slices.Min(late)-peak > (peak-slices.Min(early))/4 {
			missed = append(missed, size)
		}
	}
	if len(missed) > 0 {
		t.Errorf("these sizes look like leaks: %v", missed)
	}
}

func TestCacheSamplesStopAtTheFirstLeak(t *testing.T) {
	f, recipe := keeping(t, unbounded, nothing, 4)
	recipe.Policy.Workloads[0].GrossUnit, recipe.Policy.Workloads[2].GrossUnit = 2*f.unit, 2*f.unit
	run, result := f.sequential(recipe)
	for i, series := range run.Series {
		if sampled := series.Cache.Candidate != nil; sampled != (i%2 == 1) || result.Count(evidence.Regression) != 8 {
			t.Errorf("%s: sampled %t, %d regressions", series.Name, sampled, result.Count(evidence.Regression))
		}
	}
}

func TestGrowthInBytesAloneGetsALongerSample(t *testing.T) {
	const size, resizedAt = 52_000, 110_000
	for name, c := range map[string]struct {
		bytes keeper
		want  evidence.Status
	}{
		"a map that is resized once": {func(units int) int { return min(units, size) * (1 + min(units/resizedAt, 1)) }, evidence.Pass},
		"a leak behind the cache":    {unbounded, evidence.Regression},
	} {
		f, recipe := keeping(t, fifo(size), nothing, 1)
		f.unit = 10 * time.Microsecond
		ofCache := f.edit
		f.edit = func(w workload.Workload, call worker.Call, count int, reply *worker.Reply) error {
			err, done := ofCache(w, call, count, reply), 0
			for i, gap := range call.Request.Gaps {
				done += gap
				reply.Readings[i].Bytes = int64(entryBytes * c.bytes(done))
			}
			return err
		}
		run, result := f.sequential(recipe)
		if units := run.Series[0].Cache.Candidate.Units; result.Verdict != c.want || units != longerCacheSample*gate.FullCacheUnits {
			t.Errorf("%s: %s after a warm-up of %d", name, result.Verdict, units)
		}
	}
}

func TestALongRunClearsOnlyWhatItCounted(t *testing.T) {
	for name, c := range map[string]struct {
		engine  keeper
		units   int
		left    metric.Leftovers
		cleared bool
		want    evidence.Status
	}{
		"nothing left":           {nothing, 4096, metric.Leftovers{}, true, evidence.Pass},
		"growth on first use":    {nothing, 4096, metric.Leftovers{Bytes: 1 << 20}, false, evidence.Pass},
		"a goroutine":            {nothing, 4096, metric.Leftovers{Goroutines: 1}, false, evidence.Pass},
		"too short to see lumps": {unbounded, 512, metric.Leftovers{}, false, evidence.Regression},
	} {
		f, recipe := keeping(t, c.engine, nothing, 1)
		recipe.Policy.Workloads[0].Long = &workload.Long{Units: c.units, Batch: 256, Method: workload.Turns, Turns: 8}
		ofEngine := f.edit
		f.edit = func(w workload.Workload, call worker.Call, count int, reply *worker.Reply) error {
			if call.Request.CountsLeaks {
				reply.LongLeftovers = &c.left
			}
			return ofEngine(w, call, count, reply)
		}
		run, result := f.sequential(recipe)
		if first := run.Series[0].Screening.Candidate[0]; first.OfLongRun != c.cleared || result.Verdict != c.want {
			t.Errorf("%s: %s, %+v", name, result.Verdict, first)
		}
	}
}

func TestCacheSampleFitsTimeAndMemory(t *testing.T) {
	for _, c := range []struct {
		unit    time.Duration
		entries int
	}{{time.Millisecond, 1}, {30 * time.Microsecond, 100}} {
		f, recipe := keeping(t, func(units int) int { return c.entries * units }, nothing, 1)
		f.unit = c.unit
		run, _ := f.sequential(recipe)
		units := 0
		for _, gap := range cacheGaps(run.Series[0].Cache.Candidate.Units) {
			units += gap
		}
		if time.Duration(units)*c.unit > 2*DefaultLeakTime || units*c.entries*entryBytes > cacheMemory {
			t.Errorf("%+v: %d units", c, units)
		}
	}
}

func TestReferenceIsScreenedBriefly(t *testing.T) {
	for sameSource, want := range map[bool]int{false: 1, true: 0} {
		f, recipe := keeping(t, nothing, nothing, 1)
		if f.unit = time.Millisecond; sameSource {
			recipe.Policy.Workers.Reference.Engine = recipe.Policy.Workers.Candidate.Engine
		}
		run, result := f.sequential(recipe)
		counts, cell := run.Series[0].Screening.Reference, result.Cell(run.Series[0].Name, metric.LeakedBytes)
		if len(counts) != want || want > 0 && counts[0].Units != gate.MinLeakUnits ||
			(cell.Reference == nil) != sameSource {
			t.Errorf("same source %t: %+v, %+v", sameSource, counts, cell)
		}
	}
}

func TestClaimOnALeak(t *testing.T) {
	twice := func(units int) int { return 2 * units }
	for name, c := range map[string]struct {
		candidate, reference keeper
		expected             float64
		shown                bool
	}{
		"fixed":           {nothing, unbounded, 0, true},
		"halved":          {unbounded, twice, 0.6, true},
		"only halved":     {unbounded, twice, 0.1, false},
		"nothing to fix":  {nothing, nothing, 0.1, false},
		"it was no leak":  {nothing, fifo(50_000), 0.1, false},
		"it leaks as yet": {unbounded, unbounded, 0.9, false},
	} {
		f, run := keeping(t, c.candidate, c.reference, 1)
		run.Policy.Gates.Expected = []evidence.Override{
			{Workload: run.Policy.Workloads[0].Name, Metric: metric.LeakedObjects, Ceiling: c.expected},
		}
		_, result := f.sequential(run)
		if claim := result.Claims()[0]; claim.Shown != c.shown || claim.Refuted == c.shown ||
			(result.Verdict == evidence.Pass) != c.shown {
			t.Errorf("%s: %s, %+v", name, result.Verdict, claim)
		}
	}
}
