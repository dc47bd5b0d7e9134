package collect

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/system"
	"github.com/embedbench/embedbench/internal/workload"
)

// A footprint is how much of the machine a task needs.
type footprint int

const (
	oneLane footprint = iota
	twoLanes
	// allLanes keeps every other task away, and wholeMachine also lifts the pinning.
	allLanes
	wholeMachine
)

func (s *Sampler) footprintFor(w workload.Workload) footprint {
	switch {
	case w.Procs > s.Host.Procs:
		return wholeMachine
	case w.Exclusive != "":
		return allLanes
	case w.Method == workload.SideBySide:
		return twoLanes
	}
	return oneLane
}

// cpuSetsFor returns a CPU set for each task of this footprint that can run at once. An empty set means no pinning.
func (s *Sampler) cpuSetsFor(r footprint) (places [][]int) {
	switch r {
	case twoLanes:
		for i := 1; i < len(s.lanes); i += 2 {
			places = append(places, slices.Concat(s.lanes[i-1], s.lanes[i]))
		}
		return places
	case allLanes:
		return s.lanes[:1]
	case wholeMachine:
		return [][]int{nil}
	}
	return s.lanes
}

// Each runs tasks 0 to count-1 until one fails. A task gets as much of the machine as its workload needs.
func (s *Sampler) Each(
	ctx context.Context, phase string, count int, workloadOf func(i int) workload.Workload, task func(context.Context, int) error,
) error {
	return s.each(ctx, phase, count, func(i int) footprint { return s.footprintFor(workloadOf(i)) }, task)
}

// each runs tasks 0 to count-1 until one fails. Smaller footprints go first, and equal ones start in order.
func (s *Sampler) each(
	ctx context.Context, phase string, count int, footprintOf func(i int) footprint, task func(ctx context.Context, i int) error,
) error {
	if count == 0 {
		return nil
	}
	s.Meter.Phase(phase, count)
	var queues [wholeMachine + 1][]int
	for i := range count {
		queues[footprintOf(i)] = append(queues[footprintOf(i)], i)
	}
	for r, queue := range queues {
		if len(queue) == 0 {
			continue
		}
		group, ctx := errgroup.WithContext(ctx)
		var started atomic.Int64
		next := func() int { return int(started.Add(1)) - 1 }
		for _, cpus := range s.cpuSetsFor(footprint(r)) {
			group.Go(func() error {
				return system.OnCPUs(cpus, func() error {
					for at := next(); at < len(queue); at = next() {
						if err := task(ctx, queue[at]); err != nil {
							return err
						}
						s.Meter.Step()
					}
					return nil
				})
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}
