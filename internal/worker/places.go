package worker

import (
	"context"
	"time"

	"github.com/embedbench/embedbench/internal/system"
	"github.com/embedbench/embedbench/internal/workload"
)

// swapInterval is shorter than a core's swings in speed, but much longer than it takes to refill its caches.
const swapInterval = 8 * time.Millisecond

// A placement says which CPUs the processes of a ring run on, and under which scheduling policy.
type placement struct {
	// promptWake is set if the processes do not take turns on one core, so that their sleeps must end on time.
	promptWake bool
	// cores has the CPUs of each of two processes that run side by side, and is empty otherwise.
	cores [][]int
}

// placementFor divides the calling thread's CPUs among a ring's processes, if they run side by side.
func placementFor(ring Ring) placement {
	method := ring.Workload.Method
	p := placement{promptWake: len(ring.Calls) <= 2 && method != "" && !method.SharesCore()}
	if method == workload.SideBySide && len(ring.Calls) == 2 {
		if cpus := system.OwnCPUs(); len(cpus) > 1 {
			p.cores = [][]int{cpus[:len(cpus)/2], cpus[len(cpus)/2:]}
		}
	}
	return p
}

// start calls start with the CPUs and the scheduling policy that the seat's process should inherit.
func (p placement) start(seat int, start func() error) error {
	if !p.promptWake {
		return start()
	}
	var cpus []int
	if p.cores != nil {
		cpus = p.cores[seat]
	}
	return system.OnCPUs(cpus, func() error { return system.WithPromptWake(start) })
}

// swap has two processes that run side by side change cores until ctx ends, so that each gets the speed of both.
func (p placement) swap(ctx context.Context, running []*process) {
	if len(p.cores) != len(running) {
		return
	}
	ticker := time.NewTicker(swapInterval)
	defer ticker.Stop()
	for turn := 1; ; turn++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for seat, worker := range running {
			if !worker.ended.Load() {
				system.Move(worker.cmd.Process.Pid, p.cores[(seat+turn)%2])
			}
		}
	}
}
