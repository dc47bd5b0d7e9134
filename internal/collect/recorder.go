package collect

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Recorder takes what the lanes measure into the evidence.
type Recorder struct {
	Out *evidence.Writer
	// FailFast ends the run with the first workload that fails. Otherwise that
	// gets a failure record, and the others go on.
	FailFast bool

	mutex sync.Mutex
}

// A task measures something of some workloads. Only those that share their processes come several to a task.
type task struct {
	series []*evidence.Series
	room   room
	// take returns a result for each of the series that it is given, which are those that have not failed.
	// It may not read their samples, which other lanes add to.
	take func(context.Context, []*evidence.Series) []taskResult
}

type taskResult struct {
	records []evidence.Record
	err     error
}

// taskOf is a task of one series. It runs the workload w, which can be the series' long one.
func (s *Sampler) taskOf(series *evidence.Series, w workload.Workload, take func(context.Context) ([]evidence.Record, error)) task {
	return task{[]*evidence.Series{series}, s.roomFor(w), func(ctx context.Context, _ []*evidence.Series) []taskResult {
		records, err := take(ctx)
		return []taskResult{{records, err}}
	}}
}

// record runs tasks on the lanes. It records those of one room in the order given, whichever ends first.
func (s *Sampler) record(ctx context.Context, phase string, r *Recorder, tasks []task) error {
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(a.room, b.room) })
	results, done, next := make([][]taskResult, len(tasks)), make([]bool, len(tasks)), 0
	// A failure spares the workload's later tasks at once, though it may not be recorded yet.
	failed := map[*evidence.Series]bool{}
	return s.each(ctx, phase, len(tasks), func(i int) room { return tasks[i].room }, func(ctx context.Context, i int) error {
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
	joined := series
	for _, record := range result.records {
		switch sample := record.(type) {
		case evidence.Sample:
			samples = append(samples, sample)
		case evidence.LongSample:
			samples, joined = append(samples, sample.Sample), series.Late
		}
	}
	err := result.err
	if err == nil {
		err = r.Out.Run.CheckChecksums(joined, samples...)
	}
	switch {
	case err == nil:
		return r.Out.Write(result.records...)
	case r.FailFast:
		return err
	}
	return r.Out.Write(evidence.Failure{Workload: series.Name, Error: err.Error()})
}

// sound lists the run's series that have not failed.
func (r *Recorder) sound() (list []*evidence.Series) {
	for _, series := range r.Out.Run.Series {
		if !series.Failed {
			list = append(list, series)
		}
	}
	return list
}
