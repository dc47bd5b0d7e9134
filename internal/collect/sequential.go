package collect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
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

// Sequential takes the first pairs of every workload, each on a layout of its own, and counts
// leaks. Then it goes on with the workloads that are undecided, until none is or the time is up.
// With a nil link, every pair runs the sampler's own workers.
func (s *Sampler) Sequential(ctx context.Context, r *Recorder, link Linker, leakTime time.Duration) error {
	q := &sequence{Sampler: s, recorder: r, policy: &r.Out.Run.Policy, link: link}
	if err := q.takeFirstPairs(ctx); err != nil {
		return err
	}
	beforeLeaks := s.now()
	if err := s.Leaks(ctx, r, leakTime); err != nil {
		return err
	}
	firstPairs := beforeLeaks.Sub(q.started)
	q.started = s.now().Add(-firstPairs) // Counting leaks takes none of the time for sampling.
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
		err := q.sample(ctx, "linking layouts", "sampling", count, func(layout Layout) (tasks []task) {
			for _, series := range q.policy.Seed.Shuffled(layout.Number, q.recorder.sound()) {
				// An undecided workload takes the layouts that others need anyway, which spares it links of its own.
				if layout.Number <= q.policy.Rule.LeastPairs(series.Workload) || series.Taken() == layout.Number-1 && q.undecided(series) {
					tasks = append(tasks, q.pairTask(series, pair{layout.Number, layout}))
				}
			}
			return tasks
		})
		if err != nil {
			return err
		}
	}
}

// undecided reports whether a workload has had its first pairs, and needs more.
func (q *sequence) undecided(series *evidence.Series) bool {
	taken := series.Taken()
	return q.policy.Rule.LeastPairs(series.Workload) <= taken && taken < MostPairs && !gate.Decided(q.policy, series, taken)
}

// settle gives the undecided workloads one more layout at a time.
func (q *sequence) settle(ctx context.Context, maxTime time.Duration) error {
	const phase = "sampling undecided workloads"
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
		open = slices.DeleteFunc(open, func(series *evidence.Series) bool {
			return series.Failed || !q.undecided(series)
		})

		elapsed, limit := q.now().Sub(q.started), maxTime
		if len(failing)+len(q.recorder.Out.Run.Failures) == 0 {
			certainAfter = 0
		} else {
			certainAfter = cmp.Or(certainAfter, elapsed)
			limit = min(maxTime, certainAfter+time.Duration(graceShare*float64(certainAfter)))
		}
		if len(open) == 0 || elapsed >= limit {
			return nil
		}
		err := q.sample(ctx, phase, phase, 1, func(layout Layout) (tasks []task) {
			for more := 1; more <= laterPairs; more++ {
				for _, series := range q.policy.Seed.Shuffled(layout.Number, open) {
					if round := series.Taken() + more; round <= MostPairs {
						tasks = append(tasks, q.pairTask(series, pair{round, layout}))
					}
				}
			}
			return tasks
		})
		if err != nil {
			return err
		}
	}
}

func (q *sequence) mayEndAt(series *evidence.Series, layout Layout) bool {
	return layout.Number >= q.policy.Rule.LeastPairs(series.Workload)
}

// sample links so many more layouts, and runs the tasks of each.
func (q *sequence) sample(ctx context.Context, linking, sampling string, count int, tasksOf func(Layout) []task) error {
	seed, first := q.policy.Seed, q.layouts+1
	q.layouts += count
	return q.withLayouts(ctx, linking, q.link, seed, first, q.layouts, func(layouts []Layout) error {
		var records []evidence.Record
		for _, layout := range layouts {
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
		if first == 1 {
			q.started = q.now()
		}
		var tasks []task
		for i, layout := range layouts {
			tasks = append(tasks, tasksOf(layout)...)
			// The lanes wait for one another only where the next layout's tasks depend on these.
			if i == len(layouts)-1 || slices.ContainsFunc(tasks, func(t task) bool { return q.mayEndAt(t.series, layout) }) {
				if err := q.record(ctx, sampling, q.recorder, tasks); err != nil {
					return err
				}
				tasks = nil
			}
		}
		return nil
	})
}

func (q *sequence) pairTask(series *evidence.Series, p pair) task {
	return task{series, func(ctx context.Context) ([]evidence.Record, error) {
		return q.takePairs(ctx, q.policy.Seed, series.Workload, p)
	}}
}
