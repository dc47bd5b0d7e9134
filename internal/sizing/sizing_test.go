package sizing

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/workload"
)

const us, ms = time.Microsecond, time.Millisecond

// tried is a trial of 1,000 units that each took so long.
func tried(unit time.Duration) trial {
	return trial{Timed: 1000 * unit, SetUp: 2 * ms, units: 1000}
}

// A sizingCase is a workload on a pinned host with two lanes, and the candidate's trial. The reference's units take 1 µs.
type sizingCase struct {
	workload.Workload
	sizer
	reference, candidate trial
}

func caseOf(w workload.Workload) *sizingCase {
	host := evidence.Host{Procs: 1, Jobs: 2, Pinned: true, WaitClock: true}
	return &sizingCase{w, sizer{Timed: true, recipe: catalog.RecipeOf(w), host: host, cores: 2}, tried(us), tried(us)}
}

func (c *sizingCase) sized() workload.Workload {
	both := trials{c.reference, c.candidate}
	return c.size(c.Workload, both, both)
}

func (c *sizingCase) bothTake(unit time.Duration) {
	c.reference, c.candidate = tried(unit), tried(unit)
}

func describe(w workload.Workload) string {
	text := fmt.Sprintf("%d x %d %s", max(w.Pairs, 15), w.Units, w.Method)
	switch {
	case w.IsLong():
		text = fmt.Sprintf("only %d long", w.Pairs)
	case w.Long == nil:
		return text
	}
	if text += fmt.Sprintf(", %d %s", w.Long.Units, w.Long.Method); w.Long.Procs > 0 {
		text += fmt.Sprintf(" on %d", w.Long.Procs)
	}
	return text
}

func TestSizing(t *testing.T) {
	script, benchmark := synthetic.Named("script"), catalog.Benchmark("m", "m", "BenchmarkX", 0)
	for name, c := range map[string]struct {
		w      workload.Workload
		change func(*sizingCase)
		want   string
	}{
		"a script":    {script, nil, "30 x 10000 turns, 1000000 turns"},
		"a benchmark": {benchmark, nil, "20 x 10000 turns, 1000000 side_by_side"},
		"core":        {synthetic.Named("userdata"), nil, "30 x 10000 turns, 180000 turns"},
		"language":    {synthetic.Named("lang_op_loops"), nil, "15 x 2000 turns, 20000 turns"},
		"retained":    {synthetic.Named("retained_states_full"), nil, "15 x 128 turns"},
		"steps of 64": {synthetic.Named("state_minimal_gc_churn"), nil, "30 x 9984 turns, 180032 turns"},
		"piling up":   {synthetic.Named("state_minimal"), nil, "30 x 1024 turns, 180000 turns"},
		"parallel": {synthetic.Named("parallel_keys"), func(c *sizingCase) { c.Procs = 2; c.bothTake(250 * us) },
			"15 x 12 turns, 81 turns on 2"},
		"a large graph": {synthetic.Named("large_heap_requests"), func(c *sizingCase) { c.bothTake(125 * ms) }, "only 2 long, 2 together"},
		"memory alone":  {script, func(c *sizingCase) { c.Timed = false }, "15 x 3000 turns, 1000000 turns"},
		"in focus": {synthetic.Named("lang_op_loops"), func(c *sizingCase) { c.Focus = map[string]time.Duration{c.Name: time.Second} },
			"15 x 2000 turns, 1000000 turns"},

		"medium units":  {script, func(c *sizingCase) { c.bothTake(2 * ms) }, "30 x 16 turns, 500 turns"},
		"long units":    {script, func(c *sizingCase) { c.bothTake(12 * ms) }, "30 x 4 together, 83 together"},
		"longest units": {script, func(c *sizingCase) { c.bothTake(900 * ms) }, "only 2 long, 1 together"},
		"long units, unpinned": {script, func(c *sizingCase) { c.bothTake(12 * ms); c.host.Pinned = false },
			"30 x 4 turns, 83 turns"},
		"several Ps":       {script, func(c *sizingCase) { c.host.Procs = 2 }, "30 x 10000 back_to_back, 1000000 side_by_side on 2"},
		"one lane":         {benchmark, func(c *sizingCase) { c.host.Jobs = 1 }, "20 x 10000 turns, 1000000 back_to_back"},
		"coarse CPU clock": {script, func(c *sizingCase) { c.host.CPUClockStep = 10 * ms }, "30 x 400000 turns, 1000000 turns"},

		"a slow candidate":    {script, func(c *sizingCase) { c.candidate = tried(100 * us) }, "30 x 300 turns, 10000 turns"},
		"a quick candidate":   {script, func(c *sizingCase) { c.reference = tried(100 * us) }, "30 x 300 turns, 20000 turns"},
		"a stopped timer":     {script, func(c *sizingCase) { c.candidate.Untimed = 99 * ms }, "30 x 300 turns, 20000 turns"},
		"a long set-up":       {script, func(c *sizingCase) { c.candidate.SetUp = time.Second }, "only 2 long, 1000000 turns"},
		"set-up in the timer": {benchmark, func(c *sizingCase) { c.candidate.Fixed = 2 * ms }, "15 x 40000 turns, 1000000 side_by_side"},
		"a large heap": {script, func(c *sizingCase) {
			c.candidate.LiveBytes, c.candidate.Collection, c.candidate.bytes = 100e6, 100*ms, 200e3
		}, "only 2 long, 1500000 turns"},
		"a large heap without pointers": {script, func(c *sizingCase) {
			c.candidate.LiveBytes, c.candidate.Collection, c.candidate.bytes = 100e6, ms, 200e3
		}, "30 x 10000 turns, 1000000 turns"},

		"it sleeps": {script, func(c *sizingCase) { c.candidate.Asleep = ms / 2 }, "30 x 10000 back_to_back, 1000000 side_by_side"},
		"it sleeps, or the machine is busy": {script, func(c *sizingCase) { c.candidate.Asleep, c.host.WaitClock = ms/2, false },
			"30 x 10000 turns, 1000000 side_by_side"},
		"it ticks":              {benchmark, func(c *sizingCase) { c.reference.Ticks = true }, "20 x 10000 back_to_back, 1000000 side_by_side"},
		"an engine's goroutine": {script, func(c *sizingCase) { c.candidate.Goroutines = true }, "30 x 10000 turns, 1000000 side_by_side"},
		"a benchmark's goroutine": {benchmark, func(c *sizingCase) { c.reference.Spawns = true },
			"20 x 10000 turns, 1000000 one_at_a_time on 2"},
		"RunParallel":  {benchmark, func(c *sizingCase) { c.Procs = 2 }, "20 x 10000 one_at_a_time, 1000000 one_at_a_time on 2"},
		"a fixed port": {benchmark, func(c *sizingCase) { c.Exclusive = "a port" }, "20 x 10000 one_at_a_time, 1000000 one_at_a_time"},

		"--benchtime 5s":   {script, func(c *sizingCase) { c.Benchtime.Time = 5 * time.Second }, "30 x 10000 turns, 5000000 turns"},
		"--benchtime 100x": {script, func(c *sizingCase) { c.Benchtime.Units = 100 }, "30 x 100 turns, 100 turns"},
		"--pairs":          {script, func(c *sizingCase) { c.bothTake(time.Second); c.Options.Pairs = 17 }, "only 17 long, 1 together"},
	} {
		sizing := caseOf(c.w)
		if c.change != nil {
			c.change(sizing)
		}
		if got := describe(sizing.sized()); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBenchmarkThatDependsOnEarlierOnesHasOnlyLongSamples(t *testing.T) {
	c := caseOf(catalog.Benchmark("m", "m", "BenchmarkUse", 1))
	c.Earlier = []workload.EarlierBenchmark{{Name: "BenchmarkFill", Iterations: 100}}
	alone, filled := trials{tried(us), tried(us)}, trials{tried(us), tried(5 * us)}
	if c.size(c.Workload, alone, alone).IsLong() || !c.size(c.Workload, alone, filled).IsLong() || !c.size(c.Workload, nil, filled).IsLong() {
		t.Error("want short samples only if they cost about what long ones do")
	}
}

func TestSizingCannotRunAway(t *testing.T) {
	synthetic.Check(t, func(t *rapid.T) {
		c := caseOf(rapid.SampledFrom([]workload.Workload{synthetic.Named("script"), catalog.Benchmark("m", "m", "BenchmarkX", 0)}).Draw(t, "w"))
		upTo := func(most time.Duration) time.Duration {
			return time.Duration(rapid.Int64Range(1, int64(most)).Draw(t, "time"))
		}
		for _, side := range []*trial{&c.reference, &c.candidate} {
			side.Timed, side.Untimed, side.Fixed, side.Collection = 1000*upTo(10*ms), 1000*upTo(10*ms), upTo(time.Second), upTo(time.Second)
			side.LiveBytes, side.bytes = rapid.Int64Range(0, 1<<32).Draw(t, "live"), rapid.Int64Range(0, 1<<32).Draw(t, "bytes")
		}
		w, unit := c.sized(), max(c.reference.gross(), c.candidate.gross())
		if short := time.Duration(float64(w.Units) * unit); !w.IsLong() && short > thresholds.slowProcess {
			t.Fatalf("a short sample takes %s", short)
		}
		if long := time.Duration(float64(w.Long.Units) * unit); long > 6100*ms || w.Long.Batch < 1 || w.Long.Limit < long {
			t.Fatalf("a long sample takes %s: %+v", long, w.Long)
		}
	})
}
