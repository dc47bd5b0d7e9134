package collect

import (
	"cmp"
	"context"
	"maps"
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
	// DefaultMaxTime is the default limit on sampling. It rises to three times the first pairs' time if that is more.
	DefaultMaxTime = time.Minute
	// precisionFactor multiplies the default limit for a run with --precision.
	precisionFactor = 5
	// MostPairs bounds a workload's pairs, whatever the time.
	MostPairs = 2000
	// layoutsAtOnce bounds the linked binaries of one side on disk.
	layoutsAtOnce = 32
	// laterPairs is the number of pairs on each layout after the first pairs, since a link costs as much as several.
	laterPairs = 4
	// maxPerProcess is the most workloads that share one process. More would leave lanes idle at the end.
	maxPerProcess = 40
	// graceShare is the extra time for undecided cells once the verdict is certain, as a share of the time used.
	graceShare = 0.2
)

// A sequence is the state of a run under the sequential rule.
type sequence struct {
	*Sampler
	recorder *Recorder
	policy   *evidence.Policy
	link     Linker
	// layouts is the number of layouts used so far.
	layouts int
	// started is the time of the first sample, so that the first links do not count against the time limit.
	started time.Time
}

// Sequential samples with a sequential stopping rule. Each workload gets its minimum pairs, one per layout, then a long
// pair, more long pairs if that one is suspect, and leak counts. Undecided workloads then get more pairs until they are
// decided or time is up. With a nil link, every pair runs the sampler's own workers.
func (s *Sampler) Sequential(ctx context.Context, r *Recorder, link Linker, leakTime time.Duration) error {
	q := &sequence{Sampler: s, recorder: r, policy: &r.Out.Run.Policy, link: link}
	if err := q.takeFirstPairs(ctx); err != nil {
		return err
	}
	withLong := slices.DeleteFunc(r.activeSeries(), func(series *evidence.Series) bool { return series.Late == nil })
	if err := q.takeLongPairs(ctx, withLong); err != nil {
		return err
	}
	beforeLeaks := s.now()
	for range gate.ConfirmingPairs - 1 {
		if err := q.takeLongPairs(ctx, q.needingLongPair(r.activeSeries())); err != nil {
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
	q.started = s.now().Add(-firstPairs) // Extra long pairs and leak counts do not use up the limit.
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
		for _, series := range q.recorder.activeSeries() {
			rounds, binaries[series.Package] = max(rounds, q.policy.Rule.LeastPairs(series.Workload)), true
		}
		if q.layouts >= rounds {
			return nil
		}
		count := min(rounds-q.layouts, max(1, layoutsAtOnce/len(binaries)))
		err := q.sample(ctx, "linking layouts", "sampling", q.layouts+1, count, func(layout Layout) []task {
			var due []*evidence.Series
			for _, series := range q.policy.Seed.Shuffled(layout.Number, q.recorder.activeSeries()) {
				// An undecided workload also runs on the layouts linked for others, which saves links later.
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

// needingLongPair lists the workloads that need another long pair.
func (q *sequence) needingLongPair(list []*evidence.Series) []*evidence.Series {
	return slices.DeleteFunc(slices.Clone(list), func(series *evidence.Series) bool {
		return !gate.WantsLongPair(q.policy, series) || series.Late.Taken() == MostPairs
	})
}

// takeLongPairs adds a long pair to the listed workloads that have the fewest. The nth long pair runs on layout n.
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

// settle samples the undecided workloads, one new layout at a time, until all are decided or time is up.
func (q *sequence) settle(ctx context.Context, maxTime time.Duration) error {
	failing := map[*evidence.Series]bool{}
	// certainAfter is when the verdict became certain, or 0 while it is not.
	var certainAfter time.Duration
	for open := q.recorder.activeSeries(); ; {
		for _, series := range open {
			if gate.Fails(q.policy, series) {
				failing[series] = true
			} else {
				delete(failing, series)
			}
		}
		needingLongPair := q.needingLongPair(open)
		undecided := slices.DeleteFunc(slices.Clone(open), func(series *evidence.Series) bool {
			return series.Failed || !q.undecided(series)
		})
		open = slices.DeleteFunc(open, func(series *evidence.Series) bool {
			return !slices.Contains(needingLongPair, series) && !slices.Contains(undecided, series)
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
		if err := q.takeLongPairs(ctx, needingLongPair); err != nil {
			return err
		}
	}
}

// takeLaterPairs takes laterPairs pairs of each workload on a new layout, or just one if its samples are long.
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

// mayEndAt reports whether any of a task's workloads has its minimum number of pairs by this layout.
func (q *sequence) mayEndAt(t task, layout Layout) bool {
	return slices.ContainsFunc(t.series, func(series *evidence.Series) bool {
		return layout.Number >= q.policy.Rule.LeastPairs(series.Workload)
	})
}

// sample links count layouts, numbered from first, and runs the tasks of each.
func (q *sequence) sample(ctx context.Context, linking, sampling string, first, count int, tasksOf func(Layout) []task) error {
	seed, known := q.policy.Seed, q.layouts
	q.layouts = max(known, first+count-1)
	return q.WithLayouts(ctx, linking, q.link, seed, first, first+count-1, func(layouts []Layout) error {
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

// pairTasks returns tasks that take one pair of each workload on a layout, in shared processes where possible.
func (q *sequence) pairTasks(list []*evidence.Series, layout Layout, roundOf func(*evidence.Series) int) (tasks []task) {
	sharing := map[int][]*evidence.Series{} // By GOMAXPROCS.
	pairs := map[*evidence.Series]pair{}
	for _, series := range list {
		p := pair{roundOf(series), layout}
		if series.Shared {
			sharing[series.Procs], pairs[series] = append(sharing[series.Procs], series), p
			continue
		}
		tasks = append(tasks, q.pairTask(series, series, p))
	}
	take := func(ctx context.Context, some []*evidence.Series) []taskResult {
		return q.takeSharedPairs(ctx, q.policy.Seed, some, pairs)
	}
	for _, procs := range slices.Sorted(maps.Keys(sharing)) {
		for some := range slices.Chunk(sharing[procs], maxPerProcess) {
			tasks = slices.Insert(tasks, 0, task{some, q.footprintFor(some[0].Workload), take})
		}
	}
	return tasks
}

// pairTask returns a task that adds a pair to target, which is either series or series.Late.
func (q *sequence) pairTask(series, target *evidence.Series, p pair) task {
	w := target.Workload
	if w.IsLong() {
		if target.Taken() > 0 {
			// Later pairs run as many units as the reference reached. The candidate's count is not used: if it was cut short, a
			// smaller sample might end before its slowdown begins.
			w.Units = target.ReachedUnits(side.Reference)
		} else if target != series {
			w.Units = firstLongUnits(series)
		}
		w.ExtraUnits = w.ExtraUnits * w.Units / target.Units
		if gate.WantsTogether(q.policy, series) {
			w.Method = workload.Together
		}
	}
	return q.taskOf(series, w, func(ctx context.Context) ([]evidence.Record, error) {
		records, err := q.takePairs(ctx, q.policy.Seed, w, p)
		for i, record := range records {
			sample := record.(evidence.Sample)
			if w.Method != target.Method {
				sample.Method = w.Method
			}
			if records[i] = sample; target != series {
				records[i] = evidence.LongSample{Sample: sample}
			}
		}
		return records, err
	})
}

// firstLongUnits is the size of a workload's first long sample. A trial on a busy machine plans too few units, so the
// size is raised if the candidate's short samples ran faster than the trial.
func firstLongUnits(series *evidence.Series) int {
	var unitTimes []float64
	for _, s := range series.Samples.Candidate {
		unitTimes = append(unitTimes, float64(s.NetWallNS())/float64(s.Units))
	}
	planned := series.Long.Units
	filling := catalog.RecipeOf(series.Workload).Fit(float64(series.Long.Length)/stats.Median(unitTimes), workload.LongUnitLimit)
	return min(max(filling, planned), workload.LongStretch*planned)
}
