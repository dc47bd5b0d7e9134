package collect

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/system"
	"github.com/embedbench/embedbench/internal/workload"
)

// A room is how much of the machine a task needs.
type room int

const (
	oneLane room = iota
	twoLanes
	// allLanes keeps every other task away, and wholeMachine also lifts the pinning.
	allLanes
	wholeMachine
)

// roomFor is the room for a workload's processes.
func (s *Sampler) roomFor(w workload.Workload) room {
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

// placesWith has the CPUs of each place where a task of some room can run. They are none for one that is not pinned.
func (s *Sampler) placesWith(r room) (places [][]int) {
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
	return s.each(ctx, phase, count, func(i int) room { return s.roomFor(workloadOf(i)) }, task)
}

// each runs tasks 0 to count-1 until one fails. Those that need the same room start in order, and the smaller go first.
func (s *Sampler) each(
	ctx context.Context, phase string, count int, roomOf func(i int) room, task func(ctx context.Context, i int) error,
) error {
	if count == 0 {
		return nil
	}
	s.Meter.Phase(phase, count)
	var queues [wholeMachine + 1][]int
	for i := range count {
		queues[roomOf(i)] = append(queues[roomOf(i)], i)
	}
	for r, queue := range queues {
		if len(queue) == 0 {
			continue
		}
		group, ctx := errgroup.WithContext(ctx)
		var started atomic.Int64
		next := func() int { return int(started.Add(1)) - 1 }
		for _, cpus := range s.placesWith(room(r)) {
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
