package plan

import (
	"context"

	"github.com/embedbench/embedbench/internal/budget"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
)

// A Measurement is the plan of `measure`.
type Measurement struct {
	// Worker, if set, is a ready binary that takes the place of Engine.
	Engine, Worker string
	Selection      catalog.Selection
	Output         Output
	// Budget is the file to gate against, and WriteBudget the file to pin.
	Budget, WriteBudget string
}

// Measured is one engine's figures, and what pinning them changed.
type Measured struct {
	*gate.Result
	Pinned *outcome.Pinning
}

// Measure takes one engine's absolute figures.
func (w *Workspace) Measure(ctx context.Context, m Measurement) (measured Measured, err error) {
	if err := m.Output.check(); err != nil {
		return measured, err
	}
	var subject *provenance.Subject
	var size int64
	var workloads []evidence.Workload
	var file *budget.File
	err = w.selectAround(func() (err error) {
		workloads, file, err = m.selected()
		return err
	}, func() (err error) {
		if w.Benchmarks.On() {
			subject, m.Selection.Benchmarks, err = w.singleHost(ctx, m.Engine)
		} else {
			workloads = append(workloads, catalog.Lifecycle(m.Selection.Profiles)...)
			subject, size, err = w.single(ctx, m)
		}
		return err
	})
	if err != nil {
		return measured, err
	}
	policy, runnable, err := w.startPolicy(side.Pair[*provenance.Subject]{Candidate: subject}, workloads)
	if err != nil {
		return measured, err
	} else if len(runnable) == 0 || runnable[0].Kind.Scope() == metric.Lifecycle {
		return measured, nothingRunnable(policy)
	}
	policy.Rule.Kind, policy.ProgramSize = evidence.Absolute, size
	var failures []evidence.Failure
	if policy.Workloads, failures, err = w.sampler.ForAbsolute(ctx, runnable); err != nil {
		return measured, err
	}
	if m.Budget != "" {
		if policy.Gates.Budget, err = file.Allowances(policy.Workloads); err != nil {
			return measured, err
		}
	}
	measured.Result, err = w.record(ctx, recording{
		policy: policy, output: m.Output, failures: failures, sample: w.sampler.Absolute,
	})
	if err == nil && m.WriteBudget != "" && len(measured.Failures) == 0 {
		measured.Pinned, err = file.Pin(measured.Result)
	}
	return measured, err
}

// selected lists the workloads, and reads the budget for them if there is one.
func (m Measurement) selected() (workloads []evidence.Workload, file *budget.File, err error) {
	if workloads, err = m.Selection.Workloads(); err != nil {
		return nil, nil, err
	}
	workloads = m.Selection.WithProcess(workloads)
	if m.Budget != "" {
		file, err = budget.Read(m.Budget, workloads)
	} else if m.WriteBudget != "" {
		file, err = budget.ReadOrNew(m.WriteBudget, workloads)
	}
	return workloads, file, err
}

// buildOne builds a candidate that has no reference.
func (w *Workspace) buildOne(ctx context.Context, spec string) (*builtSide, error) {
	if err := w.findGo(ctx); err != nil {
		return nil, err
	}
	b, err := w.snapshot(ctx, side.Candidate, spec)
	if err != nil {
		return nil, err
	}
	w.Meter.Phase("building the worker", 1)
	return b, w.buildWorker(ctx, b, w.cache)
}

// singleHost builds a host module's test binaries, and lists their benchmarks.
func (w *Workspace) singleHost(ctx context.Context, spec string) (*provenance.Subject, []evidence.Workload, error) {
	b, err := w.buildOne(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	benchmarks, err := w.findBenchmarks(ctx, b)
	return b.subject, benchmarks, err
}

// single gets the one worker, and the size of a minimal program where there is an engine to link.
func (w *Workspace) single(ctx context.Context, m Measurement) (*provenance.Subject, int64, error) {
	if m.Worker != "" {
		subject, err := w.stage(ctx, side.Candidate, m.Worker, string(side.Candidate))
		return subject, 0, err
	}
	c, err := w.buildOne(ctx, m.Engine)
	if err != nil {
		return nil, 0, err
	}
	size, err := c.target.MinimalSize(ctx)
	return c.subject, size, err
}
