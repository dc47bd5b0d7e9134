package collect

import (
	"context"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	// DefaultLeakTime bounds the work in one leak sample.
	DefaultLeakTime = 4 * time.Second
	// The first set is short, as nearly every workload passes it.
	screeningTime  = 3 * time.Millisecond
	screeningUnits = 96
	// The second set warms up long enough to fill a bounded cache.
	confirmingTime  = 200 * time.Millisecond
	confirmingUnits = 4096
	// confirmingMemory bounds what a real leak may pile up in one sample.
	confirmingMemory = 256 << 20
)

// UnitTime is how long a unit took on the slower side.
func UnitTime(series *evidence.Series) time.Duration {
	medians := side.Map(series.Samples, func(samples []evidence.Sample) float64 {
		var times []float64
		for _, s := range samples {
			times = append(times, float64(workingTime(s.WallNS, s.WaitNS))/float64(s.Units))
		}
		return stats.Median(times)
	})
	return time.Duration(max(medians.Candidate, medians.Reference)) + 1
}

// Leaks takes the leak samples of every workload that has leak cells, and a second
// set of those over the limit. One too slow to count within leakTime gets none.
func (s *Sampler) Leaks(ctx context.Context, out *evidence.Writer, leakTime time.Duration) error {
	gates := out.Run.Policy.Gates
	units := func(series *evidence.Series, least int, span time.Duration) int {
		unit := UnitTime(series)
		return min(max(least, int(span/unit)), int(leakTime/2/unit), catalog.UnitLimit)
	}
	err := s.takeLeakSets(ctx, "counting leaks", out, false, func(series *evidence.Series) int {
		if !gate.ChecksLeaks(gates, series) {
			return 0
		}
		return units(series, screeningUnits, screeningTime)
	})
	if err != nil {
		return err
	}
	return s.takeLeakSets(ctx, "confirming leaks", out, true, func(series *evidence.Series) int {
		if !gate.ChecksLeaks(gates, series) || !gate.LeakSuspected(gates, series) {
			return 0
		}
		first := series.Leaks.Candidate[0]
		fitting := int64(first.Units) * confirmingMemory / 2 / max(first.Bytes, 1)
		return max(gate.TellingUnits, int(min(int64(units(series, confirmingUnits, confirmingTime)), fitting)))
	})
}

func (s *Sampler) takeLeakSets(ctx context.Context, phase string, out *evidence.Writer, confirming bool, unitsOf func(*evidence.Series) int) error {
	type task struct {
		workload catalog.Workload
		units    int
	}
	var tasks []task
	for _, series := range out.Run.Series {
		if units := unitsOf(series); units >= gate.TellingUnits {
			for range evidence.LeakSamples {
				tasks = append(tasks, task{series.Workload.Workload, units})
			}
		}
	}
	return s.Each(ctx, phase, len(tasks), func(ctx context.Context, i int) error {
		var records []evidence.Record
		w, units := tasks[i].workload, tasks[i].units
		for _, of := range s.sides() {
			// With as many units as the warm-up, a slice that only grows must grow again.
			reply, err := s.Ask(ctx, of, w, worker.Request{Mode: worker.Leaks, Units: units, Warmup: units})
			if err != nil {
				return err
			}
			records = append(records, evidence.LeakSample{
				Workload: w.Name, Side: of, Confirming: confirming, Units: units,
				Checksum: reply.Checksum, Objects: reply.LiveObjects, Bytes: reply.LiveBytes,
			})
		}
		return out.Write(records...)
	})
}
