package collect

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

const longUnits = 10_000

func withLongSamples(run *synthetic.Run) *synthetic.Run {
	for i := range run.Policy.Workloads {
		run.Policy.Workloads[i].Long = &workload.Long{Units: longUnits, Batch: 100, Limit: 2 * time.Second, Method: workload.Turns}
	}
	return run
}

// ageing multiplies the candidate's wall time: by early in short samples, and by the factors of late in turn in long ones.
func ageing(early float64, late ...float64) func(workload.Workload, worker.Call, int, *worker.Reply) error {
	return func(_ workload.Workload, call worker.Call, earlier int, reply *worker.Reply) error {
		factor := early
		if call.Request.Mode == worker.Long {
			factor = late[min(earlier, len(late)-1)]
		}
		if call.Binary.Side == side.Candidate {
			reply.WallNS = int64(float64(reply.WallNS) * factor)
		}
		return nil
	}
}

func TestACellMustHoldLateToo(t *testing.T) {
	for name, c := range map[string]struct {
		early     float64
		late      []float64
		status    evidence.Status
		mark      evidence.Mark
		longPairs int
	}{
		"it holds":                     {1, []float64{1.02}, evidence.Pass, "", 1},
		"it holds just under 1.10":     {1.09, []float64{1.09}, evidence.Pass, evidence.Worse, 1},
		"a cost that comes with age":   {1, []float64{1.5}, evidence.Regression, evidence.Late, 2},
		"one disturbed long pair":      {1, []float64{1.12, 1}, evidence.Pass, "", 3},
		"a steady cost":                {1.5, []float64{1.5}, evidence.Regression, evidence.Worse, 1},
		"an early cost alone":          {1.5, []float64{1}, evidence.Regression, evidence.Worse, 1},
		"a gain that fades":            {0.5, []float64{1}, evidence.Pass, evidence.Late, 2},
		"a late cost over the ceiling": {1.08, []float64{1.101}, evidence.Inconclusive, evidence.Late, gate.ConfirmingPairs},
	} {
		f, recipe := newFake(t), withLongSamples(synthetic.New(evidence.Sequential, synthetic.Scripts(1)...))
		f.edit, recipe.Policy.Rule.MaxTime = ageing(c.early, c.late...), time.Nanosecond
		run, result := f.sequential(recipe)
		cell := result.Cell("script_0000", metric.Wall)
		if result.Verdict != c.status || cell.Mark != c.mark || run.Series[0].Late.Taken() != c.longPairs {
			t.Errorf("%s: %s, marked %q, after %d long pairs", name, result.Verdict, cell.Mark, run.Series[0].Late.Taken())
		}
	}
}

func TestOnlyAReferenceThatIsCutShortShortensLaterPairs(t *testing.T) {
	for slow, want := range map[side.Side]int{side.Candidate: longUnits, side.Reference: 700} {
		f, asked := newFake(t), 0
		f.edit = func(_ workload.Workload, call worker.Call, _ int, reply *worker.Reply) error {
			if call.Request.Mode != worker.Long {
				return nil
			}
			if call.Binary.Side == side.Candidate {
				asked, reply.WallNS = call.Request.MaxUnits, 100*reply.WallNS
			}
			if call.Binary.Side == slow {
				reply.TotalUnits = 700
			}
			return nil
		}
		_, result := f.sequential(withLongSamples(synthetic.New(evidence.Sequential, synthetic.Scripts(1)...)))
		if asked != want || result.Verdict != evidence.Regression {
			t.Errorf("a slow %s: %s, and the candidate was last asked for %d units", slow, result.Verdict, asked)
		}
	}
}

// The machine's speed halves and doubles from round to round. It disturbs the first long pair, which runs apart.
func TestLongPairsOnAllCoresOfADriftingMachine(t *testing.T) {
	for name, c := range map[string]struct {
		// These multiply the candidate's times in the first long pair, and in later ones.
		firstCPU, firstWall, later float64
		verdict                    evidence.Status
		method                     workload.Method
	}{
		"a slow moment":               {1.3, 1.3, 1, evidence.Pass, workload.Together},
		"a quick moment hides a cost": {1, 1, 1.4, evidence.Regression, workload.Together},
		"the candidate waits":         {1, 3, 3, evidence.Regression, ""},
	} {
		f, recipe := newFake(t), withLongSamples(synthetic.New(evidence.Sequential, synthetic.Scripts(1)...))
		recipe.Policy.Host.WaitClock, recipe.Policy.Workloads[0].Long.Method = true, workload.OneAtATime
		f.edit = func(_ workload.Workload, call worker.Call, earlier int, reply *worker.Reply) error {
			cpu, wall := 1.0, 1.0
			switch {
			case call.Request.Mode != worker.Long:
				cpu, wall = float64(1+earlier%2), float64(1+earlier%2)
			case call.Binary.Side == side.Candidate && earlier == 0:
				cpu, wall = c.firstCPU, c.firstWall
			case call.Binary.Side == side.Candidate:
				cpu, wall = c.later*c.firstCPU/c.firstWall, c.later
			}
			reply.CPUNS, reply.WallNS = int64(cpu*float64(reply.CPUNS)), int64(wall*float64(reply.WallNS))
			return nil
		}
		run, result := f.sequential(recipe)
		if long := run.Series[0].Late.Samples.Candidate; result.Verdict != c.verdict || long[len(long)-1].Method != c.method {
			t.Errorf("%s: %s after %+v", name, result.Verdict, long)
		}
	}
}

func TestSharedProcessesLeavePeakMemoryToLongSamples(t *testing.T) {
	f, recipe := newFake(t), withLongSamples(synthetic.New(evidence.Sequential, catalog.InSuite(catalog.Language)[:50]...))
	for i := range recipe.Policy.Workloads {
		recipe.Policy.Workloads[i].Shared = true
	}
	hungry, crashing := recipe.Policy.Workloads[3].Name, recipe.Policy.Workloads[4].Name
	f.edit = func(w workload.Workload, call worker.Call, earlier int, reply *worker.Reply) error {
		if call.Binary.Side == side.Candidate && (call.Request.Shared || w.Name == hungry) {
			reply.PeakRSS *= 2
		}
		if w.Name == crashing && earlier == 7 {
			return errors.New("it crashed")
		}
		return nil
	}
	_, result := f.sequential(recipe)
	if failing := result.With(evidence.Regression); len(failing) != 1 || failing[0].Workload != hungry ||
		len(result.Failures) != 1 || result.Failures[0].Workload != crashing {
		t.Errorf("%+v, and the failures %+v", failing, result.Failures)
	}
}

func TestLongSamplesMustAgreeInTheirChecksums(t *testing.T) {
	f := newFake(t)
	f.edit = func(_ workload.Workload, call worker.Call, _ int, reply *worker.Reply) error {
		if call.Binary.Side == side.Candidate {
			reply.TotalChecksum++
		}
		return nil
	}
	_, result := f.sequential(withLongSamples(synthetic.New(evidence.Sequential, synthetic.Scripts(1)...)))
	if result.Verdict != evidence.Error || !strings.Contains(result.Failures[0].Error, "different results") {
		t.Errorf("%s: %+v", result.Verdict, result.Failures)
	}
}

func TestLongSampleFillsItsLengthAfterASlowTrial(t *testing.T) {
	// The fake's units take 100 µs, so the planned ones take a second.
	for length, want := range map[time.Duration]int{0: longUnits, time.Second / 2: longUnits, 1500 * time.Millisecond: 15_000, time.Minute: 2 * longUnits} {
		recipe := withLongSamples(synthetic.New(evidence.Sequential, synthetic.Scripts(1)...))
		recipe.Policy.Workloads[0].Long.Length = length
		if run, _ := newFake(t).sequential(recipe); run.Series[0].Late.Samples.Candidate[0].Units != want {
			t.Errorf("for %s: %+v, want %d units", length, run.Series[0].Late.Samples.Candidate, want)
		}
	}
}
