package collect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/audit"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// A fake stands in for worker processes and for the clock, which moves by what the workers report.
type fake struct {
	*Sampler
	t *testing.T
	// unit is how long one takes. edit changes a reply, and gets the number of such calls before it.
	unit time.Duration
	edit func(w workload.Workload, call worker.Call, earlier int, reply *worker.Reply) error

	mutex sync.Mutex
	clock time.Time
	rings []worker.Ring
	calls map[string]int
}

func newFake(t *testing.T) *fake {
	f := &fake{t: t, unit: 100 * time.Microsecond, calls: map[string]int{}}
	f.Sampler = &Sampler{
		Host: evidence.Host{Procs: 1, Pinned: true, WaitClock: true}, lanes: make([][]int, 2), ringMemory: 4 << 30,
		Cores: 1, Processes: f,
		now: func() time.Time { return f.clock },
	}
	for _, of := range side.Both {
		*f.Workers.At(of), _ = f.link(t.Context(), of, 0, 0)
	}
	return f
}

func (f *fake) link(_ context.Context, of side.Side, number int, _ int64) (worker.Binary, error) {
	path := filepath.Join(f.t.TempDir(), fmt.Sprint(of, number))
	if err := os.WriteFile(path, []byte(path), 0o600); err != nil {
		return worker.Binary{}, err
	}
	return worker.Hash(of, path)
}

func (f *fake) Run(_ context.Context, ring worker.Ring) (replies []worker.Reply, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.rings = append(f.rings, ring)
	for _, call := range ring.Calls {
		reply := worker.Reply{Units: call.Request.Units, GCMode: ring.Workload.GCMode, Totals: synthetic.Even()}
		reply.WallNS = int64(f.unit) * int64(reply.Units)
		if call.Request.Mode == worker.Long {
			reply.TotalUnits, reply.WallNS = call.Request.MaxUnits, int64(f.unit)*int64(call.Request.MaxUnits)
		}
		reply.CPUNS, reply.Readings = reply.WallNS, make([]metric.Leftovers, len(call.Request.Gaps))
		key := fmt.Sprint(ring.Workload.Name, call.Binary.Side, call.Request.Mode)
		if f.edit != nil {
			if err := f.edit(ring.Workload, call, f.calls[key], &reply); err != nil {
				return nil, err
			}
		}
		f.calls[key]++
		f.clock, replies = f.clock.Add(time.Duration(reply.WallNS)), append(replies, reply)
	}
	return replies, nil
}

func (f *fake) RunShared(ctx context.Context, rings []worker.Ring) (outcomes []worker.Outcome) {
	for _, ring := range rings {
		replies, err := f.Run(ctx, ring)
		outcomes = append(outcomes, worker.Outcome{Replies: replies, Err: err})
	}
	return outcomes
}

func (f *fake) start(run *synthetic.Run) *Recorder {
	out, err := evidence.Start(nil, run.Policy)
	if err != nil {
		f.t.Fatal(err)
	}
	return &Recorder{Out: out}
}

// sequential samples a run, checks that `report` would accept it, and judges it.
func (f *fake) sequential(run *synthetic.Run) (*evidence.Run, *gate.Result) {
	run.Policy.Rule.FreshLayouts = true
	r := f.start(run)
	err := f.Sequential(f.t.Context(), r, f.link, DefaultLeakTime)
	if err == nil {
		err = r.Out.Write(gate.Judge(r.Out.Run).Closing(r.Out.Run)...)
	}
	result, disagreement := audit.Check(r.Out.Run)
	if err := errors.Join(err, disagreement); err != nil {
		f.t.Fatal(err)
	}
	return r.Out.Run, result
}

func threeScripts() *synthetic.Run {
	return synthetic.New(evidence.Sequential, synthetic.Scripts(3)...)
}

// slowing multiplies the candidate's wall time in some workloads by factors, in turn.
func slowing(factors map[string][]float64) func(workload.Workload, worker.Call, int, *worker.Reply) error {
	return func(w workload.Workload, call worker.Call, earlier int, reply *worker.Reply) error {
		if cycle := factors[w.Name]; cycle != nil && call.Binary.Side == side.Candidate {
			reply.WallNS = int64(float64(reply.WallNS) * cycle[earlier%len(cycle)])
		}
		return nil
	}
}

var atTheCeiling = []float64{1.05, 1.15}

func TestDecidedWorkloadsStopAtTheirLeastPairs(t *testing.T) {
	f, recipe := newFake(t), threeScripts()
	recipe.Policy.Workloads[1].Pairs = 40
	run, result := f.sequential(recipe)
	if result.Verdict != evidence.Pass || run.Series[0].Taken() != 15 || run.Series[1].Taken() != 40 || len(run.Layouts.Candidate) != 40 {
		t.Errorf("%s with %v samples on %d layouts", result.Verdict, run.SampleCounts(), len(run.Layouts.Candidate))
	}
	for _, ring := range f.rings {
		if _, err := os.Stat(ring.Calls[0].Binary.Path); len(ring.Calls) != 2 ||
			ring.Calls[0].Binary.Side == ring.Calls[1].Binary.Side || err == nil {
			t.Fatalf("a ring is no pair, or its layout was left on disk: %+v", ring.Calls)
		}
	}
}

func TestUndecidedWorkloadGetsAllTheTime(t *testing.T) {
	f, recipe := newFake(t), threeScripts()
	f.edit, recipe.Policy.Rule.MaxTime = slowing(map[string][]float64{"script_0001": atTheCeiling}), 3*time.Second
	run, result := f.sequential(recipe)
	if took := f.clock.Sub(time.Time{}); result.Verdict != evidence.Inconclusive || took < 3*time.Second || took > 3100*time.Millisecond {
		t.Errorf("%s after %s", result.Verdict, took)
	}
	if pairs := run.Series[1].Taken(); run.Series[0].Taken() != 15 || pairs != 15+laterPairs*(len(run.Layouts.Candidate)-15) {
		t.Errorf("%v samples on %d layouts", run.SampleCounts(), len(run.Layouts.Candidate))
	}
}

func TestFailingRunEndsSoon(t *testing.T) {
	passing, failing := newFake(t), newFake(t)
	passing.sequential(threeScripts())
	failing.edit = slowing(map[string][]float64{"script_0000": {1.15}, "script_0001": atTheCeiling})
	run, result := failing.sequential(threeScripts())
	share := float64(failing.clock.Sub(time.Time{})) / float64(passing.clock.Sub(time.Time{}))
	if result.Verdict != evidence.Regression || run.Series[1].Taken() <= 15 || share > 1.5 {
		t.Errorf("%s after %.2f times a passing run, with %v samples", result.Verdict, share, run.SampleCounts())
	}
}

func TestSlowMinorityFails(t *testing.T) {
	f := newFake(t)
	f.edit = slowing(map[string][]float64{"script_0002": {1, 1, 3, 1}})
	if _, result := f.sequential(threeScripts()); result.Verdict != evidence.Regression {
		t.Errorf("%s: %+v", result.Verdict, result.With(result.Verdict))
	}
}

func TestFailedWorkloadsLeaveTheOthersJudged(t *testing.T) {
	f := newFake(t)
	f.edit = func(w workload.Workload, call worker.Call, earlier int, reply *worker.Reply) error {
		if w.Name == "script_0001" && call.Binary.Side == side.Candidate && earlier == 5 {
			reply.Checksum++
		} else if w.Name == "script_0002" && earlier == 2 {
			return errors.New("it crashed")
		}
		return nil
	}
	run, result := f.sequential(threeScripts())
	if result.Verdict != evidence.Error || len(run.Failures) != 2 || run.Completion != nil ||
		result.Count(evidence.Pass) != len(run.Series[0].Ratios()) {
		t.Fatalf("%s with %d passed cells and the failures %+v", result.Verdict, result.Count(evidence.Pass), run.Failures)
	}
	if run.Failures[0].Error != "it crashed" || !strings.Contains(run.Failures[1].Error, "disagrees with itself") {
		t.Errorf("%+v", run.Failures)
	}
}

func TestLeakCounts(t *testing.T) {
	for name, c := range map[string]struct {
		bytes           func(units, earlier int) int
		status          evidence.Status
		screened, total int
	}{
		"none":              {func(int, int) int { return 0 }, evidence.Pass, 1, 2},
		"the runtime, once": {func(_, earlier int) int { return map[int]int{0: 6000}[earlier] }, evidence.Pass, 2, 3},
		"a cache":           {func(units, _ int) int { return map[int]int{1024: 90_000}[units] }, evidence.Pass, 3, 9},
		"lumps of 1 KiB":    {func(units, _ int) int { return units / 1024 * 1024 }, evidence.Regression, 3, 10},
	} {
		f, recipe := newFake(t), synthetic.New(evidence.Sequential, synthetic.Named("script"))
		recipe.Policy.Gates.Leaks = synthetic.LeakLimits()
		f.edit = func(_ workload.Workload, call worker.Call, earlier int, reply *worker.Reply) error {
			if call.Request.Mode == worker.Leaks && call.Binary.Side == side.Candidate {
				reply.Leftovers.Bytes = int64(c.bytes(reply.Units, earlier))
			}
			return nil
		}
		run, result := f.sequential(recipe)
		if screened := len(run.Series[0].Screening.Candidate); result.Verdict != c.status || screened != c.screened ||
			len(f.rings) != 15+c.total {
			t.Errorf("%s: %s after %d screening counts of %d", name, result.Verdict, screened, len(f.rings)-15)
		}
	}
}

func TestLongLeakCountDoesNotCountAgainstTheTimeout(t *testing.T) {
	f, recipe := newFake(t), synthetic.New(evidence.Sequential, synthetic.Named("script"))
	f.unit, recipe.Policy.Gates.Leaks = 3*time.Second, synthetic.LeakLimits()
	if err := f.Sequential(t.Context(), f.start(recipe), nil, 481*time.Second); err != nil {
		t.Fatal(err)
	}
	last := f.rings[len(f.rings)-1]
	if req := last.Calls[0].Request; req.Mode != worker.Leaks || last.ExtraTime < time.Duration(req.Units+req.Warmup)*f.unit {
		t.Errorf("%+v gets %s more", req, last.ExtraTime)
	}
}

func TestQualificationRingsFitInMemory(t *testing.T) {
	const peak = 100<<20 - programMemory
	for memory, want := range map[int64][]int{4 << 30: {2, 2, 30}, 1300 << 20: {2, 2, 10, 10, 10}, 50 << 20: slices.Repeat([]int{2}, 17)} {
		f, recipe := newFake(t), synthetic.New(evidence.Fixed, synthetic.Named("state_minimal"))
		f.ringMemory, recipe.Policy.Rule.Warmups = memory, 2
		f.edit = func(_ workload.Workload, _ worker.Call, _ int, reply *worker.Reply) error {
			reply.PeakRSS = peak
			return nil
		}
		layouts, _ := f.Link(t.Context(), "", f.link, 1, 1, 4)
		r := f.start(recipe)
		err := f.Fixed(t.Context(), r, layouts)
		var sizes []int
		for _, ring := range f.rings {
			sizes = append(sizes, len(ring.Calls))
		}
		samples := r.Out.Run.Series[0].Samples.Reference
		if err != nil || !slices.Equal(sizes, want) || len(samples) != 15 || samples[3].Layout != 4 || samples[4].Layout != 1 {
			t.Errorf("within %d MiB: rings of %v, %d samples, error %v", memory>>20, sizes, len(samples), err)
		}
	}
}

func TestQualificationStopsAtTheFirstFailure(t *testing.T) {
	f := newFake(t)
	f.edit = func(workload.Workload, worker.Call, int, *worker.Reply) error { return errors.New("it crashed") }
	r := f.start(synthetic.New(evidence.Fixed, catalog.InSuite(catalog.Core)...))
	r.FailFast = true
	if err := f.Fixed(t.Context(), r, []Layout{{1, f.Workers}}); err == nil || len(f.rings) > len(f.lanes) {
		t.Errorf("%v after %d rings", err, len(f.rings))
	}
}

// A unit that seemed to take no time would get a leak count of millions of units.
func TestUnitTimeLeavesOutOnlyTheWait(t *testing.T) {
	series := &evidence.Series{}
	samples := []evidence.Sample{{Units: 25, WallNS: 1_100_000, WaitNS: 900_000}}
	series.Samples.Candidate, series.Samples.Reference = samples, samples
	if got := series.UnitTime(); got.Round(time.Microsecond) != 8*time.Microsecond {
		t.Errorf("a unit of 8 µs reads as %s", got)
	}
}

func TestLeaksAreCountedOnOneP(t *testing.T) {
	f, recipe := newFake(t), synthetic.New(evidence.Sequential, synthetic.Named("lang_api_parallel_states"))
	recipe.Policy.Workloads[0].Procs, recipe.Policy.Gates.Leaks = 2, map[string]metric.LeakLimit{}
	f.sequential(recipe)
	if last := f.rings[len(f.rings)-1]; last.Calls[0].Request.Mode != worker.Leaks || last.Workload.Procs != 1 {
		t.Errorf("%+v", last)
	}
}

func TestOverrunMakesTheVerdictCertain(t *testing.T) {
	f, recipe := newFake(t), synthetic.New(evidence.Sequential, synthetic.Scripts(1)...)
	recipe.Policy.Overruns = []evidence.Overrun{{Workload: "growth_strings", Reference: time.Millisecond, Limit: time.Second}}
	f.edit = func(_ workload.Workload, call worker.Call, earlier int, reply *worker.Reply) error {
		if call.Binary.Side == side.Candidate { // It stays about its ceiling, and so undecided.
			reply.WallNS = reply.WallNS * int64(100+earlier%3*10) / 100
		}
		return nil
	}
	if run, result := f.sequential(recipe); result.Verdict != evidence.Regression || run.Series[0].Taken() > 2*gate.MinPairs {
		t.Errorf("%s after %d pairs", result.Verdict, run.Series[0].Taken())
	}
}
