package worker

import (
	"context"
	"time"

	"github.com/embedbench/embedbench/internal/system"
	"github.com/embedbench/embedbench/internal/workload"
)

// swapInterval is short against a core's changes of speed, and long against refilling its caches.
const swapInterval = 8 * time.Millisecond

// places says where the processes of a ring run.
type places struct {
	// promptWake is set if their clocks are their own, so that a sleep must end on time.
	promptWake bool
	// cores has the CPUs of each of two processes that run side by side, and is empty otherwise.
	cores [][]int
}

// placesFor gives a ring the calling thread's CPUs.
func placesFor(ring Ring) places {
	method := ring.Workload.Method
	p := places{promptWake: len(ring.Calls) <= 2 && method != "" && !method.SharesCore()}
	if method == workload.SideBySide && len(ring.Calls) == 2 {
		if cpus := system.OwnCPUs(); len(cpus) > 1 {
			p.cores = [][]int{cpus[:len(cpus)/2], cpus[len(cpus)/2:]}
		}
	}
	return p
}

// start calls what starts the process of a seat.
func (p places) start(seat int, start func() error) error {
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
func (p places) swap(ctx context.Context, running []*process) {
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
