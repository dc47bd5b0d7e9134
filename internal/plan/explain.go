package plan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/cause"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
)

const explainedFunctions = 8

// An Inquiry is the plan of `explain`.
type Inquiry struct {
	Engines side.Pair[string]
	// Selection names one workload.
	Selection catalog.Selection
	CPUTime   time.Duration
	// Out, if set, is the folder for the profiles.
	Out       string
	Overwrite bool
}

// An Explanation lists where the candidate spends more on one workload.
type Explanation struct {
	Policy   evidence.Policy  `json:"-"`
	Workload string           `json:"workload"`
	Causes   []evidence.Cause `json:"causes"`
	Out      string           `json:"out,omitempty"`
}

func (q Inquiry) makeOut() error {
	if q.Out == "" {
		return nil
	}
	for _, of := range side.Both {
		for _, kind := range []string{"cpu", "heap"} {
			if _, err := os.Stat(cause.SavedPath(q.Out, of, kind)); err == nil && !q.Overwrite {
				return fmt.Errorf("%s exists; pass --overwrite to replace it, or choose another --out", cause.SavedPath(q.Out, of, kind))
			}
		}
	}
	return os.MkdirAll(q.Out, 0o755)
}

// Explain profiles both sides on equal work.
func (w *Workspace) Explain(ctx context.Context, q Inquiry) (*Explanation, error) {
	workloads, err := q.Selection.Workloads()
	if err != nil {
		return nil, err
	}
	if err := q.makeOut(); err != nil {
		return nil, err
	}
	both, err := w.contenders(ctx, q.Engines)
	if err != nil {
		return nil, err
	}
	policy, runnable, err := w.enter(subjectsOf(both), workloads)
	if err != nil {
		return nil, err
	} else if len(runnable) == 0 {
		return nil, nothingRunnable(policy)
	}
	sizes, err := w.sampler.Size(ctx, runnable, collect.SampleTime, false)
	if err != nil {
		return nil, err
	}
	sized, profiler := sizes[0], w.profiler(policy.Workers)
	cpu, err := profiler.CPU(ctx, sized, q.CPUTime)
	if err != nil {
		return nil, err
	}
	heap, err := profiler.Heap(ctx, sized.Workload.Workload, heapUnits(sized))
	if err != nil {
		return nil, err
	}

	e := &Explanation{Policy: policy, Workload: sized.Name, Out: q.Out, Causes: []evidence.Cause{}}
	e.Causes = append(e.Causes, cause.Extra(sized.Name, catalog.CPU, cpu, explainedFunctions)...)
	for _, m := range []catalog.Metric{catalog.Allocs, catalog.Bytes, catalog.Retained} {
		e.Causes = append(e.Causes, cause.Extra(sized.Name, m, heap, explainedFunctions)...)
	}
	if q.Out != "" {
		err = errors.Join(cause.Save(cpu, q.Out, "cpu"), cause.Save(heap, q.Out, "heap"))
	}
	return e, err
}
