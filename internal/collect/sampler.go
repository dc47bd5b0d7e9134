// Package collect takes samples: it decides their size, their order and their cores.
package collect

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/system"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Sampler runs workers on lanes: one worker at a time on each, pinned to the lane's cores.
type Sampler struct {
	// Workers serve every sample that has no layout of its own.
	Workers side.Pair[worker.Binary]
	Limits  worker.Limits
	Meter   *progress.Meter

	lanes [][]int
	// spares are further files of the workers, for a fixed run to choose from.
	spares side.Pair[[]worker.Binary]
	// sentinel watches the one lane of a fixed run.
	sentinel *sentinel
}

// NewSampler sets up jobs lanes. With 0 it uses every physical core that the
// process may, or one lane where workers cannot be pinned.
func NewSampler(limits worker.Limits, jobs int, meter *progress.Meter) (*Sampler, error) {
	cpus, physical := system.Cores()
	if most := max(1, runtime.NumCPU()/limits.Procs); jobs > most {
		return nil, fmt.Errorf("--jobs %d would make workers share cores; this machine has room for %d", jobs, most)
	}
	if jobs == 0 {
		// GOMAXPROCS follows a container's CPU quota.
		jobs = max(1, min(physical, runtime.GOMAXPROCS(0))/limits.Procs)
	}
	s := &Sampler{Limits: limits, Meter: meter, lanes: make([][]int, jobs)}
	for lane := range s.lanes {
		s.lanes[lane] = cpus[min(lane*limits.Procs, len(cpus)):min((lane+1)*limits.Procs, len(cpus))]
	}
	return s, nil
}

// Host describes the machine as this sampler uses it.
func (s *Sampler) Host() evidence.Host {
	return evidence.Host{
		OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: system.CPUModel(), CPUs: runtime.NumCPU(),
		Jobs: len(s.lanes), Procs: s.Limits.Procs, Pinned: len(s.lanes[0]) > 0, WaitClock: system.HasWaitClock(),
		Environment: s.Limits.Environment(),
	}
}

// Each runs tasks 0 to count-1 on the lanes, starting them in order, until one fails.
func (s *Sampler) Each(ctx context.Context, phase string, count int, task func(ctx context.Context, i int) error) error {
	if count == 0 {
		return nil
	}
	s.Meter.Phase(phase, count)
	group, ctx := errgroup.WithContext(ctx)
	var started atomic.Int64
	for _, cpus := range s.lanes {
		group.Go(func() error {
			return system.OnCPUs(cpus, func() error {
				for i := int(started.Add(1)) - 1; i < count; i = int(started.Add(1)) - 1 {
					if err := task(ctx, i); err != nil {
						return err
					}
					s.Meter.Step()
				}
				return nil
			})
		})
	}
	return group.Wait()
}

// Ask runs one side's worker.
func (s *Sampler) Ask(ctx context.Context, of side.Side, w catalog.Workload, req worker.Request) (worker.Reply, error) {
	return s.run(ctx, s.Workers.Of(of), w, req)
}

func (s *Sampler) run(ctx context.Context, binary worker.Binary, w catalog.Workload, req worker.Request) (worker.Reply, error) {
	reply, err := binary.Run(ctx, s.Limits, w, req)
	for name, digest := range reply.Files {
		if before, known := w.Files[name]; known && before != digest {
			return worker.Reply{}, fmt.Errorf("%s, a file of the script %s, changed during the run; run again when it is saved", name, w.Name)
		}
	}
	return reply, err
}

// sides are those that have a worker, the reference first: what fails on both is
// the workload's fault, and not the candidate's.
func (s *Sampler) sides() []side.Side {
	if s.Workers.Reference.Path == "" {
		return []side.Side{side.Candidate}
	}
	return []side.Side{side.Reference, side.Candidate}
}

// timed is the request for a sample, with a short warm-up for first-call costs.
func timed(units int) worker.Request {
	return worker.Request{Mode: worker.Sample, Units: units, Warmup: max(1, units/64)}
}

func sampleOf(w catalog.Workload, of side.Side, round int, reply worker.Reply) evidence.Sample {
	return evidence.Sample{
		Workload: w.Name, Side: of, Round: round, Units: reply.Units, GCMode: reply.GCMode, Checksum: reply.Checksum,
		CPUNS: int64(reply.CPU), WallNS: reply.WallNS, WaitNS: reply.WaitNS,
		Bytes: reply.Bytes, Allocs: reply.Allocs, RetainedBytes: reply.LiveBytes, Batches: reply.Batches,
	}
}
