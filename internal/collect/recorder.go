package collect

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Recorder writes the lanes' measurements to the evidence.
type Recorder struct {
	Out *evidence.Writer
	// FailFast ends the run at the first workload that fails. Otherwise the failure is recorded and the run goes on.
	FailFast bool

	mutex sync.Mutex
}

// A task is one job for a lane. It has several series only if their workloads share processes.
type task struct {
	series    []*evidence.Series
	footprint footprint
	// take returns a result for each of the series that it is given, which are those that have not failed.
	// It may not read their samples, which other lanes add to.
	take func(context.Context, []*evidence.Series) []taskResult
}

type taskResult struct {
	records []evidence.Record
	err     error
}

// taskOf returns a task for one series. w is the workload that it runs, which may be the series' long variant.
func (s *Sampler) taskOf(series *evidence.Series, w workload.Workload, take func(context.Context) ([]evidence.Record, error)) task {
	return task{[]*evidence.Series{series}, s.footprintFor(w), func(ctx context.Context, _ []*evidence.Series) []taskResult {
		records, err := take(ctx)
		return []taskResult{{records, err}}
	}}
}

// record runs tasks on the lanes. Tasks of equal footprint are recorded in the order given, whichever ends first.
func (s *Sampler) record(ctx context.Context, phase string, r *Recorder, tasks []task) error {
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(a.footprint, b.footprint) })
	results, done, next := make([][]taskResult, len(tasks)), make([]bool, len(tasks)), 0
	// failed lets a workload's later tasks be skipped even before its failure is recorded.
	failed := map[*evidence.Series]bool{}
	return s.each(ctx, phase, len(tasks), func(i int) footprint { return tasks[i].footprint }, func(ctx context.Context, i int) error {
		t := &tasks[i]
		r.mutex.Lock()
		t.series = slices.DeleteFunc(slices.Clone(t.series), func(series *evidence.Series) bool { return failed[series] || series.Failed })
		r.mutex.Unlock()
		var taken []taskResult
		if len(t.series) > 0 {
			taken = t.take(ctx, t.series)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}

		r.mutex.Lock()
		defer r.mutex.Unlock()
		results[i], done[i] = taken, true
		var firstErr error
		for k, result := range taken {
			failed[t.series[k]] = failed[t.series[k]] || result.err != nil
			firstErr = cmp.Or(firstErr, result.err)
		}
		for ; next < len(tasks) && done[next]; next++ {
			for k, result := range results[next] {
				if err := r.keep(tasks[next].series[k], result); err != nil {
					return err
				}
			}
			results[next] = nil
		}
		if r.FailFast {
			return firstErr
		}
		return nil
	})
}

func (r *Recorder) keep(series *evidence.Series, result taskResult) error {
	if series.Failed {
		return nil
	}
	var samples []evidence.Sample
	target := series
	for _, record := range result.records {
		switch sample := record.(type) {
		case evidence.Sample:
			samples = append(samples, sample)
		case evidence.LongSample:
			samples, target = append(samples, sample.Sample), series.Late
		}
	}
	err := result.err
	if err == nil {
		err = r.Out.Run.CheckChecksums(target, samples...)
	}
	switch {
	case err == nil:
		return r.Out.Write(result.records...)
	case r.FailFast:
		return err
	}
	return r.Out.Write(evidence.Failure{Workload: series.Name, Error: err.Error()})
}

func (r *Recorder) activeSeries() (list []*evidence.Series) {
	for _, series := range r.Out.Run.Series {
		if !series.Failed {
			list = append(list, series)
		}
	}
	return list
}
