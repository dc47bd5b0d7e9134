package collect

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	// A cache sample reads the heap at its start, earlyReadings times in its warm-up, and lateReadings times at its end.
	earlyReadings, lateReadings = 16, 3
	// cacheLength is about the length of a whole cache sample, in warm-ups.
	cacheLength = 2 + float64(lateReadings-1)/earlyReadings
	// cacheMemory bounds the bytes that a real leak may pile up in a cache sample.
	cacheMemory = 1 << 30
)

// cacheGaps returns the units before each reading of a cache sample. The gaps are irregular, so that the readings do
// not all find a cache that is cleared when full at the same point of its cycle. The late ones come after twice the
// warm-up, by when a leak's map or buffer must have doubled.
func cacheGaps(warmup int) []int {
	// The nth reading is moved back by up to half a step, in an order that has no period.
	at := func(n int) int {
		_, shift := math.Modf(float64(n*n) * math.Phi)
		return int((float64(n) - shift/2) * float64(warmup) / earlyReadings)
	}
	gaps := []int{0}
	for n := 1; n < earlyReadings; n++ {
		gaps = append(gaps, at(n)-at(n-1))
	}
	gaps = append(gaps, warmup-at(earlyReadings-1), warmup)
	return append(gaps, gaps[1:lateReadings]...)
}

// cacheUnits is the warm-up of a workload's cache sample. It is shortened to fit in memory, and in twice leakTime.
// It returns 0 if the sample would then see less than the confirming samples did.
func (s *Sampler) cacheUnits(series *evidence.Series, leakTime time.Duration) int {
	// The collector lets the heap grow to twice what is alive, and a map that is resized needs more.
	memory := min(cacheMemory, cmp.Or(s.ringMemory/4, cacheMemory))
	inMemory := float64(memory) / pileRate(series.Confirming)
	inTime := 2 * float64(leakTime) / float64(series.UnitTime())
	confirmed := series.Confirming.Candidate[0].Units
	units := int(min(float64(max(gate.FullCacheUnits, confirmed)), min(inMemory, inTime)/cacheLength))
	if units < confirmed {
		return 0
	}
	return units
}

// sampleCaches takes a cache sample of each side whose heap is confirmed to grow, one at a time. Failing workloads go
// first, the cheapest first. It stops at one that still fails, as the verdict is then certain.
func (s *Sampler) sampleCaches(ctx context.Context, r *Recorder, leakTime time.Duration) error {
	policy := &r.Out.Run.Policy
	var failing, passing []*evidence.Series
	for _, series := range r.activeSeries() {
		if gate.FailsByLeak(policy, series) {
			failing = append(failing, series)
		} else {
			passing = append(passing, series)
		}
	}
	slices.SortStableFunc(failing, func(a, b *evidence.Series) int { return cmp.Compare(a.UnitTime(), b.UnitTime()) })
	for _, series := range slices.Concat(failing, passing) {
		for _, of := range side.Both {
			if !gate.WantsCacheSample(policy, series, of) || of == side.Reference && gate.SameSource(policy) {
				continue
			}
			units := s.cacheUnits(series, leakTime)
			if units == 0 {
				continue
			}
			if err := s.record(ctx, "telling caches from leaks", r, []task{s.cacheTask(series, of, units)}); err != nil {
				return err
			}
			if gate.FailsByLeak(policy, series) {
				return nil
			}
		}
	}
	return nil
}

func (s *Sampler) cacheTask(series *evidence.Series, of side.Side, units int) task {
	w, planned := ForLeakCount(series.Workload), time.Duration(cacheLength*float64(units))*series.UnitTime()
	return s.taskOf(series, w, func(ctx context.Context) ([]evidence.Record, error) {
		// The one unit before the first reading sets up what is made on first use.
		req := worker.Request{Mode: worker.HeapReadings, Units: 1, Gaps: cacheGaps(units)}
		reply, err := s.Ask(ctx, of, w, req, 3*planned)
		if err != nil {
			return nil, err
		}
		early, late := reply.Readings[:1+earlyReadings], reply.Readings[1+earlyReadings:]
		return []evidence.Record{
			evidence.CacheSample{Workload: series.Name, Side: of, Units: units, Early: early, Late: late},
		}, nil
	})
}
