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
	// cachesAtOnce is how many cache samples run together. More could pile up too much memory.
	cachesAtOnce = 2
	// longerCacheSample is how many times as long a second cache sample is.
	longerCacheSample = 4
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

// cacheUnits is the warm-up of one side's next cache sample, or 0 if it needs none. It is shortened to fit in memory, and
// in twice leakTime. It is also 0 if the sample would then see no more than earlier ones did.
func (s *Sampler) cacheUnits(p *evidence.Policy, series *evidence.Series, of side.Side, leakTime time.Duration) int {
	if series.Failed || !gate.WantsCacheSample(p, series, of) || of == side.Reference && gate.SameSource(p) {
		return 0
	}
	least := series.Confirming.Candidate[0].Units
	wanted := max(gate.FullCacheUnits, least)
	if earlier := series.Cache.Of(of); earlier != nil {
		if earlier.Units > wanted || !gate.WantsLongerCacheSample(p, series, of) {
			return 0
		}
		least, wanted = wanted+wanted/2, longerCacheSample*wanted
	}
	// The collector lets the heap grow to twice what is alive, and a map that is resized needs more.
	memory := min(cacheMemory, cmp.Or(s.ringMemory/4, cacheMemory))
	inMemory := float64(memory) / pileRate(series.Confirming)
	inTime := 2 * float64(leakTime) / float64(series.UnitTime())
	units := int(min(float64(wanted), min(inMemory, inTime)/cacheLength))
	if units < least {
		return 0
	}
	return units
}

// sampleCaches takes cache samples of each side whose heap is confirmed to grow, a few workloads at a time. Failing
// workloads go first, the cheapest first. It stops at one that still fails, as the verdict is then certain.
func (s *Sampler) sampleCaches(ctx context.Context, r *Recorder, leakTime time.Duration) error {
	policy := &r.Out.Run.Policy
	fails := func(series *evidence.Series) bool { return gate.FailsByLeak(policy, series) }
	tasksOf := func(list ...*evidence.Series) (tasks []task) {
		for _, series := range list {
			for _, of := range side.Both {
				if units := s.cacheUnits(policy, series, of, leakTime); units > 0 {
					tasks = append(tasks, s.cacheTask(series, of, units))
				}
			}
		}
		return tasks
	}
	var failing, passing []*evidence.Series
	for _, series := range r.activeSeries() {
		switch {
		case len(tasksOf(series)) == 0:
		case fails(series):
			failing = append(failing, series)
		default:
			passing = append(passing, series)
		}
	}
	slices.SortStableFunc(failing, func(a, b *evidence.Series) int { return cmp.Compare(a.UnitTime(), b.UnitTime()) })
	for some := range slices.Chunk(slices.Concat(failing, passing), min(len(s.lanes), cachesAtOnce)) {
		for tasks := tasksOf(some...); len(tasks) > 0; tasks = tasksOf(some...) {
			if err := s.record(ctx, "telling caches from leaks", r, tasks[:min(len(tasks), cachesAtOnce)]); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(some, fails) {
			return nil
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
