package collect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// DefaultLeakTime bounds the work in one leak sample.
	DefaultLeakTime = 8 * time.Second
	// A screening count is short, as nearly every workload passes it.
	screeningTime = 3 * time.Millisecond
	// referenceTime bounds the reference's screening count, which can only find a gain.
	referenceTime = 25 * time.Millisecond
	// A confirming count warms up long enough to fill a bounded cache.
	confirmingTime  = 200 * time.Millisecond
	confirmingUnits = 4 * gate.FullLeakUnits
	// confirmingMemory bounds the bytes that a real leak may pile up in one sample.
	confirmingMemory = 256 << 20
)

// leakUnits returns the larger of least and the units that fill span, capped so that a count and its warm-up fit in
// leakTime. It rounds down to a multiple of gate.FullLeakUnits, so that a leak in bursts shows equally in each count.
func leakUnits(unit time.Duration, least int, span, leakTime time.Duration) int {
	units := min(max(least, int(span/unit)), int(leakTime/2/unit), workload.UnitLimit)
	if units > gate.FullLeakUnits {
		units -= units % gate.FullLeakUnits
	}
	return units
}

// screeningUnits is the size of one side's first leak count of a workload.
func screeningUnits(series *evidence.Series, of side.Side, leakTime time.Duration) int {
	recipe := catalog.RecipeOf(series.Workload)
	units := leakUnits(series.UnitTime(), gate.FullLeakUnits, screeningTime, time.Duration(recipe.LeakShare*float64(leakTime)))
	if recipe.GoCode {
		units = max(units, gate.MinLeakUnits) // A benchmark that is too slow for this has no leak cells.
	}
	if of == side.Reference {
		return min(units, max(gate.MinLeakUnits, int(referenceTime/series.UnitTime())))
	}
	return units
}

// clearedByLongRun returns what one side's first long sample left alive, if that can take the place of its screening: it
// is as long, and within the limits. It includes what is made on first use, so a count over the limits proves nothing.
func clearedByLongRun(p *evidence.Policy, series *evidence.Series, of side.Side, leakTime time.Duration) (evidence.LeakSample, bool) {
	first := cmp.Or(series.Late, series).Samples.Of(of)[0]
	if first.Left == nil || first.Units < max(screeningUnits(series, of, leakTime), gate.MinLeakUnits) {
		return evidence.LeakSample{}, false
	}
	sample := evidence.LeakSample{
		Workload: series.Name, Side: of, OfLongRun: true, Units: first.Units, Checksum: first.Checksum, Leftovers: *first.Left,
	}
	tried := *series
	*tried.Screening.At(of) = []evidence.LeakSample{sample}
	return sample, !gate.LeakSuspected(p, &tried, of)
}

// FitsLeakCount reports whether a count of gate.MinLeakUnits units of w, and its warm-up, fit in leakTime.
func FitsLeakCount(w workload.Workload, leakTime time.Duration) bool {
	return leakUnits(w.GrossUnit, gate.MinLeakUnits, 0, leakTime) >= gate.MinLeakUnits
}

// ForLeakCount makes a workload run alone with GOMAXPROCS=1. With more, the Go runtime caches an unpredictable number of
// threads and goroutines, and a Go benchmark could not be paused.
func ForLeakCount(w workload.Workload) workload.Workload {
	w.Method, w.Procs = "", 1
	return w
}

// Leaks counts what the units of each workload with leak cells leave alive. It screens each side, and if either is over
// a limit, both get longer counts. A side whose heap grows in those gets a cache sample. A workload too slow to count
// within leakTime gets no samples.
func (s *Sampler) Leaks(ctx context.Context, r *Recorder, leakTime time.Duration) error {
	if err := s.screenLeaks(ctx, r, side.Candidate, leakTime); err != nil {
		return err
	}
	if !gate.SameSource(&r.Out.Run.Policy) {
		if err := s.screenLeaks(ctx, r, side.Reference, leakTime); err != nil {
			return err
		}
	}
	if err := s.confirmLeaks(ctx, r, leakTime); err != nil {
		return err
	}
	return s.sampleCaches(ctx, r, leakTime)
}

// screenLeaks counts one side, up to three times while it is over a limit.
func (s *Sampler) screenLeaks(ctx context.Context, r *Recorder, of side.Side, leakTime time.Duration) error {
	policy := &r.Out.Run.Policy
	due := slices.DeleteFunc(r.activeSeries(), func(series *evidence.Series) bool {
		return !gate.ChecksLeaks(policy.Gates, series.Workload) || gate.WantsConfirming(policy, series)
	})
	for _, series := range due {
		if sample, ok := clearedByLongRun(policy, series, of, leakTime); ok {
			if err := r.Out.Write(sample); err != nil {
				return err
			}
		}
	}
	due = slices.DeleteFunc(due, func(series *evidence.Series) bool { return len(series.Screening.Of(of)) > 0 })
	for range evidence.LeakSamples {
		var tasks []task
		for _, series := range due {
			if units := screeningUnits(series, of, leakTime); units >= gate.MinLeakUnits {
				req := worker.Request{Mode: worker.Leaks, Units: units, Warmup: max(units/8, gate.MinLeakUnits/4)}
				tasks = append(tasks, s.leakTask(series, of, req, false, leakTime))
			}
		}
		if err := s.record(ctx, "counting leaks", r, tasks); err != nil {
			return err
		}
		due = slices.DeleteFunc(due, func(series *evidence.Series) bool {
			return !gate.LeakSuspected(policy, series, of)
		})
	}
	return nil
}

// pileRate is the most bytes that a unit kept in any of the samples, with its goroutines' stacks. It is at least 1.
func pileRate(sets ...side.Pair[[]evidence.LeakSample]) float64 {
	const stackBytes = 8 << 10
	rate := 1.0
	for _, set := range sets {
		for _, s := range slices.Concat(set.Candidate, set.Reference) {
			rate = max(rate, float64(s.Bytes+stackBytes*s.Goroutines)/float64(s.Units))
		}
	}
	return rate
}

func (s *Sampler) confirmLeaks(ctx context.Context, r *Recorder, leakTime time.Duration) error {
	var tasks []task
	for _, series := range r.activeSeries() {
		if !gate.WantsConfirming(&r.Out.Run.Policy, series) {
			continue
		}
		fitting := int(confirmingMemory / 2 / pileRate(series.Screening))
		units := leakUnits(series.UnitTime(), confirmingUnits, confirmingTime, leakTime)
		// The warm-up is as long as the count, so that a slice that keeps growing is reallocated during the count.
		req := worker.Request{Mode: worker.Leaks, Units: max(gate.MinLeakUnits, min(units, fitting))}
		req.Warmup = req.Units
		for range evidence.LeakSamples {
			for _, of := range side.Both {
				tasks = append(tasks, s.leakTask(series, of, req, true, leakTime))
			}
		}
	}
	return s.record(ctx, "confirming leaks", r, tasks)
}

func (s *Sampler) leakTask(
	series *evidence.Series, of side.Side, req worker.Request, confirming bool, leakTime time.Duration,
) task {
	// The runner chose this much work, so it does not count against --timeout.
	planned := min(time.Duration(req.Units+req.Warmup)*series.UnitTime(), leakTime)
	w := ForLeakCount(series.Workload)
	return s.taskOf(series, w, func(ctx context.Context) ([]evidence.Record, error) {
		reply, err := s.Ask(ctx, of, w, req, 3*planned)
		return []evidence.Record{evidence.LeakSample{
			Workload: series.Name, Side: of, Confirming: confirming, Units: req.Units, Checksum: reply.Checksum,
			Leftovers: reply.Leftovers,
		}}, err
	})
}
