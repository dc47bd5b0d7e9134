package plan

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/embedbench/embedbench/internal/cause"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
)

const (
	causesPerCell = 3
	briefProfile  = time.Second
)

// A causeSearch says how far a run looks for the causes of its failing cells. The zero value looks for none.
type causeSearch struct {
	leaks bool
	// ratioCells is how many of the worst are profiled, on layouts from link.
	ratioCells int
	link       collect.Linker
}

// findCauses profiles the failing cells, until it is interrupted. One workload's two
// times, or its bytes and allocations, have one cause and count once.
func (w *Workspace) findCauses(ctx context.Context, result *gate.Result, search causeSearch) (all []evidence.Cause) {
	type topic struct {
		workload   string
		time, leak bool
	}
	told := map[topic]bool{}
	for _, cell := range result.With(evidence.Regression) {
		at := topic{cell.Workload, cell.Metric.IsTime(), cell.Metric.IsLeak()}
		wanted := at.leak && search.leaks || !at.leak && search.ratioCells > 0
		if told[at] || !wanted || cell.Metric.Spec().Profile == "" || cell.Mark == evidence.OutOfTime {
			continue
		}
		told[at] = true
		if !at.leak {
			search.ratioCells--
		}
		causes, err := w.causesOf(ctx, result, cell, search.link)
		if ctx.Err() != nil {
			break
		} else if err != nil {
			// The regression stands without its cause.
			w.Meter.Phase(fmt.Sprintf("no profile of %q; `embedbench explain` shows why", cell.Workload), 0)
		}
		all = append(all, causes...)
	}
	return all
}

func (w *Workspace) causesOf(
	ctx context.Context, result *gate.Result, cell evidence.Cell, link collect.Linker,
) ([]evidence.Cause, error) {
	series, policy := result.SeriesOf(cell), &result.Policy
	switch {
	case cell.Metric.IsTime():
		pairs, _, err := w.profileCPU(ctx, policy, link, series, briefProfile)
		if err != nil {
			return nil, err
		}
		measured := math.Inf(1)
		if cell.Ratio != nil {
			measured = *cell.Ratio - 1
		}
		return cause.Extra(cell.Workload, cell.Metric, pairs, measured, causesPerCell), nil
	case cell.Metric.IsLeak():
		raw, err := w.sampler.ProfileLeak(ctx, series)
		if err != nil {
			return nil, err
		}
		heap, err := parseProfile(policy, side.Candidate, raw)
		if err != nil {
			return nil, err
		}
		return cause.Kept(cell.Workload, cell.Metric, heap, causesPerCell), nil
	}
	heaps, err := w.profileHeap(ctx, policy, series)
	if err != nil {
		return nil, err
	}
	return heapCauses(cell.Workload, cell.Metric, heaps, causesPerCell), nil
}

func heapCauses(workload string, m metric.Metric, heaps side.Pair[cause.Profile], most int) []evidence.Cause {
	return cause.Extra(workload, m, []side.Pair[cause.Profile]{heaps}, math.Inf(1), most)
}

// profileCPU returns the profiles of each pair, and the CPU time of each profiled process.
func (w *Workspace) profileCPU(ctx context.Context, policy *evidence.Policy, link collect.Linker, series *evidence.Series,
	span time.Duration) (
	pairs []side.Pair[cause.Profile], cpu side.Pair[[]float64], err error,
) {
	taken, err := w.sampler.ProfileCPU(ctx, link, policy.Seed, series, span)
	if err != nil {
		return nil, cpu, err
	}
	for _, raw := range taken {
		pair, err := parseProfiles(policy, raw)
		if err != nil {
			return nil, cpu, err
		}
		pairs = append(pairs, pair)
		for _, of := range side.Both {
			*cpu.At(of) = append(cpu.Of(of), float64(raw.Of(of).Totals.CPUNS))
		}
	}
	return pairs, cpu, nil
}

func (w *Workspace) profileHeap(
	ctx context.Context, policy *evidence.Policy, series *evidence.Series,
) (side.Pair[cause.Profile], error) {
	raw, err := w.sampler.ProfileHeap(ctx, series)
	if err != nil {
		return side.Pair[cause.Profile]{}, err
	}
	return parseProfiles(policy, raw)
}

func parseProfiles(policy *evidence.Policy, raw side.Pair[collect.Profile]) (parsed side.Pair[cause.Profile], err error) {
	for _, of := range side.Both {
		var broken error
		*parsed.At(of), broken = parseProfile(policy, of, raw.Of(of))
		err = errors.Join(err, broken)
	}
	return parsed, err
}

func parseProfile(policy *evidence.Policy, of side.Side, raw collect.Profile) (cause.Profile, error) {
	return cause.Parse(raw.Data, policy.Workers.Of(of), raw.Units, raw.Totals)
}
