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
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// DefaultMaxTime is the limit on sampling, unless the first pairs took over a third of it.
	DefaultMaxTime = time.Minute
	// precisionFactor lengthens that for a run which asks for a precision.
	precisionFactor = 5
	// MostPairs bounds a workload's pairs, whatever the time.
	MostPairs = 2000
	// layoutsAtOnce bounds the linked binaries of one side on disk.
	layoutsAtOnce = 32
	// laterPairs share each layout after the first pairs, since a link takes as long as several.
	laterPairs = 4
	// sharers is the most workloads that one process serves. More would leave lanes idle at the end.
	sharers = 40
	// graceShare of the time so far is what undecided cells still get once the verdict is certain.
	graceShare = 0.2
)

// A sequence is the state of a run under the sequential rule.
type sequence struct {
	*Sampler
	recorder *Recorder
	policy   *evidence.Policy
	link     Linker
	// layouts counts those used so far.
	layouts int
	// started is the time of the first sample, so a cold cache leaves as much time as a warm one.
	started time.Time
}

// Sequential takes the first pairs of every workload, each on a layout of its own, and then its long pair. It follows up
// any doubt about that, and counts leaks. Then it goes on with the workloads that are undecided, until none is or the time is up.
// With a nil link, every pair runs the sampler's own workers.
func (s *Sampler) Sequential(ctx context.Context, r *Recorder, link Linker, leakTime time.Duration) error {
	q := &sequence{Sampler: s, recorder: r, policy: &r.Out.Run.Policy, link: link}
	if err := q.takeFirstPairs(ctx); err != nil {
		return err
	}
	ageing := slices.DeleteFunc(r.sound(), func(series *evidence.Series) bool { return series.Late == nil })
	if err := q.takeLongPairs(ctx, ageing); err != nil {
		return err
	}
	beforeLeaks := s.now()
	for range gate.ConfirmingPairs - 1 {
		if err := q.takeLongPairs(ctx, q.doubtful(r.sound())); err != nil {
			return err
		}
	}
	if err := s.Leaks(ctx, r, leakTime); err != nil {
		return err
	}
	if q.policy.Rule.FirstPairsOnly {
		return nil
	}
	firstPairs := beforeLeaks.Sub(q.started)
	q.started = s.now().Add(-firstPairs) // Those two steps take none of the time for sampling.
	maxTime := max(DefaultMaxTime, 3*firstPairs)
	if q.policy.Rule.Precision > 0 {
		maxTime *= precisionFactor
	}
	return q.settle(ctx, cmp.Or(q.policy.Rule.MaxTime, maxTime))
}

func (q *sequence) takeFirstPairs(ctx context.Context) error {
	for {
		// Go benchmarks have a binary for each package. All other workloads share one.
		rounds, binaries := 0, map[string]bool{}
		for _, series := range q.recorder.sound() {
			rounds, binaries[series.Package] = max(rounds, q.policy.Rule.LeastPairs(series.Workload)), true
		}
		if q.layouts >= rounds {
			return nil
		}
		count := min(rounds-q.layouts, max(1, layoutsAtOnce/len(binaries)))
		err := q.sample(ctx, "linking layouts", "sampling", q.layouts+1, count, func(layout Layout) []task {
			var due []*evidence.Series
			for _, series := range q.policy.Seed.Shuffled(layout.Number, q.recorder.sound()) {
				// An undecided workload takes the layouts that others need anyway, which spares it links of its own.
				if layout.Number <= q.policy.Rule.LeastPairs(series.Workload) || series.Taken() == layout.Number-1 && q.undecided(series) {
					due = append(due, series)
				}
			}
			return q.pairTasks(due, layout, func(*evidence.Series) int { return layout.Number })
		})
		if err != nil {
			return err
		}
	}
}

// undecided reports whether a workload has had its first pairs, and needs more.
func (q *sequence) undecided(series *evidence.Series) bool {
	taken := series.Taken()
	return q.policy.Rule.LeastPairs(series.Workload) <= taken && taken < MostPairs && !gate.RuleOf(q.policy).Decided(q.policy, series, taken)
}

// doubtful lists the workloads that need another long pair.
func (q *sequence) doubtful(list []*evidence.Series) []*evidence.Series {
	return slices.DeleteFunc(slices.Clone(list), func(series *evidence.Series) bool {
		return !gate.WantsLongPair(q.policy, series) || series.Late.Taken() == MostPairs
	})
}

// takeLongPairs gives a long pair to those of some workloads that have the fewest. The nth runs layout n.
func (q *sequence) takeLongPairs(ctx context.Context, list []*evidence.Series) error {
	if len(list) == 0 {
		return nil
	}
	const phase = "long runs"
	// The longest go first, so that the lanes end together.
	slices.SortStableFunc(list, func(a, b *evidence.Series) int { return cmp.Compare(b.Long.Length, a.Long.Length) })
	fewest := slices.MinFunc(list, func(a, b *evidence.Series) int { return cmp.Compare(a.Late.Taken(), b.Late.Taken()) }).Late.Taken()
	return q.sample(ctx, phase, phase, fewest+1, 1, func(layout Layout) (tasks []task) {
		for _, series := range list {
			if series.Late.Taken() == fewest {
				tasks = append(tasks, q.pairTask(series, series.Late, pair{layout.Number, layout}))
			}
		}
		return tasks
	})
}

// settle gives the undecided workloads one more layout at a time.
func (q *sequence) settle(ctx context.Context, maxTime time.Duration) error {
	failing := map[*evidence.Series]bool{}
	// certainAfter is when the verdict became certain, or 0 while it is not.
	var certainAfter time.Duration
	for open := q.recorder.sound(); ; {
		for _, series := range open {
			if gate.Fails(q.policy, series) {
				failing[series] = true
			} else {
				delete(failing, series)
			}
		}
		doubtful := q.doubtful(open)
		undecided := slices.DeleteFunc(slices.Clone(open), func(series *evidence.Series) bool {
			return series.Failed || !q.undecided(series)
		})
		open = slices.DeleteFunc(open, func(series *evidence.Series) bool {
			return !slices.Contains(doubtful, series) && !slices.Contains(undecided, series)
		})

		elapsed, limit := q.now().Sub(q.started), maxTime
		if len(failing)+len(q.recorder.Out.Run.Failures) == 0 && !gate.FailsByOverrun(q.policy) {
			certainAfter = 0
		} else {
			certainAfter = cmp.Or(certainAfter, elapsed)
			limit = min(maxTime, certainAfter+time.Duration(graceShare*float64(certainAfter)))
		}
		if len(open) == 0 || elapsed >= limit {
			return nil
		}
		if err := q.takeLaterPairs(ctx, undecided); err != nil {
			return err
		}
		if err := q.takeLongPairs(ctx, doubtful); err != nil {
			return err
		}
	}
}

// takeLaterPairs gives some workloads a new layout. Long samples take one pair on it, as each must have its own.
func (q *sequence) takeLaterPairs(ctx context.Context, list []*evidence.Series) error {
	if len(list) == 0 {
		return nil
	}
	const phase = "sampling undecided workloads"
	return q.sample(ctx, phase, phase, q.layouts+1, 1, func(layout Layout) (tasks []task) {
		for more := 1; more <= laterPairs; more++ {
			due := slices.DeleteFunc(q.policy.Seed.Shuffled(layout.Number, list), func(series *evidence.Series) bool {
				return series.Taken()+more > MostPairs || series.IsLong() && more > 1
			})
			tasks = append(tasks, q.pairTasks(due, layout, func(series *evidence.Series) int { return series.Taken() + more })...)
		}
		return tasks
	})
}

// mayEndAt reports whether a task's workloads could be decided with a layout.
func (q *sequence) mayEndAt(t task, layout Layout) bool {
	return slices.ContainsFunc(t.series, func(series *evidence.Series) bool {
		return layout.Number >= q.policy.Rule.LeastPairs(series.Workload)
	})
}

// sample links so many layouts from first on, and runs the tasks of each.
func (q *sequence) sample(ctx context.Context, linking, sampling string, first, count int, tasksOf func(Layout) []task) error {
	seed, known := q.policy.Seed, q.layouts
	q.layouts = max(known, first+count-1)
	return q.withLayouts(ctx, linking, q.link, seed, first, first+count-1, func(layouts []Layout) error {
		var records []evidence.Record
		for _, layout := range layouts[min(max(known+1-first, 0), count):] {
			for _, of := range side.Both {
				records = append(records, evidence.Layout{
					Number: layout.Number, Side: of, Seed: seed.Layout(of, layout.Number), SHA256: layout.Workers.Of(of).SHA256,
				})
			}
		}
		if q.link != nil {
			if err := q.recorder.Out.Write(records...); err != nil {
				return err
			}
		}
		if known == 0 {
			q.started = q.now()
		}
		var tasks []task
		for i, layout := range layouts {
			tasks = append(tasks, tasksOf(layout)...)
			// The lanes wait for one another only where the next layout's tasks depend on these.
			if i == len(layouts)-1 || slices.ContainsFunc(tasks, func(t task) bool { return q.mayEndAt(t, layout) }) {
				if err := q.record(ctx, sampling, q.recorder, tasks); err != nil {
					return err
				}
				tasks = nil
			}
		}
		return nil
	})
}

// pairTasks take one pair of each workload on a layout. Those that can share their processes do.
func (q *sequence) pairTasks(list []*evidence.Series, layout Layout, roundOf func(*evidence.Series) int) (tasks []task) {
	var sharing []*evidence.Series
	pairs := map[*evidence.Series]pair{}
	for _, series := range list {
		p := pair{roundOf(series), layout}
		if series.Shared {
			sharing, pairs[series] = append(sharing, series), p
			continue
		}
		tasks = append(tasks, q.pairTask(series, series, p))
	}
	for some := range slices.Chunk(sharing, sharers) {
		tasks = slices.Insert(tasks, 0, task{some, oneLane, func(ctx context.Context, some []*evidence.Series) []taskResult {
			return q.takeSharedPairs(ctx, q.policy.Seed, some, pairs)
		}})
	}
	return tasks
}

// pairTask takes a pair for a workload's series, or for its Late one.
func (q *sequence) pairTask(series, joined *evidence.Series, p pair) task {
	w := joined.Workload
	if w.IsLong() {
		if joined.Taken() > 0 {
			// The sides do equal work where they can. But a candidate that was cut short keeps its
			// whole length: with fewer units, it might end before its cost begins.
			w.Units = joined.ReachedUnits(side.Reference)
		} else if joined != series {
			w.Units = filledUnits(series)
		}
		w.ExtraUnits = w.ExtraUnits * w.Units / joined.Units
		if gate.WantsTogether(q.policy, series) {
			w.Method = workload.Together
		}
	}
	return q.taskOf(series, w, func(ctx context.Context) ([]evidence.Record, error) {
		records, err := q.takePairs(ctx, q.policy.Seed, w, p)
		for i, record := range records {
			sample := record.(evidence.Sample)
			if w.Method != joined.Method {
				sample.Method = w.Method
			}
			if records[i] = sample; joined != series {
				records[i] = evidence.LongSample{Sample: sample}
			}
		}
		return records, err
	})
}

// filledUnits is the size of a workload's first long sample. A trial in a slow moment would make that too short to
// grow old, so it gets more units if the candidate's short samples were quicker.
func filledUnits(series *evidence.Series) int {
	var unitTimes []float64
	for _, s := range series.Samples.Candidate {
		unitTimes = append(unitTimes, float64(s.NetWallNS())/float64(s.Units))
	}
	planned := series.Long.Units
	filling := catalog.RecipeOf(series.Workload).Fit(float64(series.Long.Length)/stats.Median(unitTimes), workload.LongUnitLimit)
	return min(max(filling, planned), workload.LongStretch*planned)
}
