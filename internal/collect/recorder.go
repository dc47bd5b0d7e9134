package collect

import (
	"context"
	"sync"

	"github.com/embedbench/embedbench/internal/evidence"
)

// A Recorder takes what the lanes measure into the evidence.
type Recorder struct {
	Out *evidence.Writer
	// FailFast ends the run with the first workload that fails. Otherwise that
	// gets a failure record, and the others go on.
	FailFast bool

	mutex sync.Mutex
}

// A task measures something of one workload.
type task struct {
	series *evidence.Series
	// take returns the records to keep. It may not read the series' samples, which other lanes add to.
	take func(context.Context) ([]evidence.Record, error)
}

type taskResult struct {
	records []evidence.Record
	err     error
}

// record runs tasks on the lanes, and records them in the order given, whichever ends first.
func (s *Sampler) record(ctx context.Context, phase string, r *Recorder, tasks []task) error {
	results, next := make([]*taskResult, len(tasks)), 0
	// A failure spares the workload's later tasks at once, though it may not be recorded yet.
	failed := map[*evidence.Series]bool{}
	return s.each(ctx, phase, len(tasks), func(ctx context.Context, i int) error {
		result := &taskResult{}
		r.mutex.Lock()
		skip := failed[tasks[i].series] || tasks[i].series.Failed
		r.mutex.Unlock()
		if !skip {
			result.records, result.err = tasks[i].take(ctx)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}

		r.mutex.Lock()
		defer r.mutex.Unlock()
		results[i] = result
		if result.err != nil {
			failed[tasks[i].series] = true
		}
		for ; next < len(tasks) && results[next] != nil; next++ {
			if err := r.keep(tasks[next].series, *results[next]); err != nil {
				return err
			}
			results[next].records = nil
		}
		if r.FailFast {
			return result.err
		}
		return nil
	})
}

func (r *Recorder) keep(series *evidence.Series, result taskResult) error {
	if series.Failed {
		return nil
	}
	var samples []evidence.Sample
	for _, record := range result.records {
		if sample, ok := record.(evidence.Sample); ok {
			samples = append(samples, sample)
		}
	}
	err := result.err
	if err == nil {
		err = r.Out.Run.CheckChecksums(series, samples...)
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
