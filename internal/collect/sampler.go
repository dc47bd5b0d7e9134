// Package collect takes samples: it decides their order and their cores, and when there are enough.
// docs/method.md explains the method.
package collect

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/system"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// Options are the user's choices of how to sample.
type Options struct {
	Limits worker.Limits
	// Jobs is the number of lanes. With 0 there is one for each free core.
	Jobs int
	// Pin holds workers to their lane's cores, and WaitClock leaves their wait for a
	// core out of wall time. Each applies only where the system can do it.
	Pin, WaitClock bool
	// BackToBack runs whole samples one after the other, instead of alternating short turns.
	BackToBack bool
	// AllCores gives every core to the workloads that can use several. Otherwise they get Limits.Procs too.
	AllCores bool
}

// Processes runs workers. worker.Limits implements it with real processes, and tests use a fake.
type Processes interface {
	Run(context.Context, worker.Ring) ([]worker.Reply, error)
	RunShared(context.Context, []worker.Ring) []worker.Outcome
}

// A Sampler runs workers on lanes. A lane is a core, or --procs of them, and runs one ring at a time.
type Sampler struct {
	Options
	Processes Processes
	// Workers run every request that has no layout. Reference is zero when only one engine is measured.
	Workers side.Pair[worker.Binary]
	// Host describes the machine as this sampler uses it.
	Host  evidence.Host
	Meter *progress.Meter
	// Cores is the GOMAXPROCS of a workload that can use several.
	Cores int
	// lanes has the CPUs of each lane. An empty list means that the lane is not pinned.
	lanes [][]int
	// ringMemory bounds the resident bytes of all rings that are alive at once.
	ringMemory int64
	now        func() time.Time
}

// coarseClock is the CPU clock resolution at which a turn can no longer be timed.
const coarseClock = 100 * time.Microsecond

// NewSampler reserves cores for the lanes until release is called.
func NewSampler(o Options, meter *progress.Meter) (s *Sampler, release func(), err error) {
	procs := o.Limits.Procs
	if most := max(1, runtime.NumCPU()/procs); o.Jobs > most {
		return nil, nil, fmt.Errorf("--jobs %d would make workers share cores; this machine has room for %d", o.Jobs, most)
	}
	var cpus []int
	release = func() {}
	if o.Pin {
		cpus, release = system.Reserve(o.Jobs, procs)
	}
	s = &Sampler{
		Options: o, Processes: o.Limits, Meter: meter, Cores: procs, now: time.Now,
		lanes: make([][]int, max(1, o.Jobs, len(cpus)/procs)), ringMemory: int64(o.Limits.Memory),
	}
	if o.AllCores {
		s.Cores = runtime.GOMAXPROCS(0)
	}
	for lane := range s.lanes {
		s.lanes[lane] = cpus[min(lane*procs, len(cpus)):min((lane+1)*procs, len(cpus))]
	}
	if available := system.AvailableMemory(); available > 0 {
		s.ringMemory = min(s.ringMemory, int64(available/4*3))
	}
	step := system.CPUClockStep()
	s.Host = evidence.Host{
		OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: system.CPUModel(), CPUs: runtime.NumCPU(),
		Jobs: len(s.lanes), Procs: procs, Environment: o.Limits.Environment(),
		Pinned: len(cpus) > 0, WaitClock: o.WaitClock && system.HasWaitClock() && step < coarseClock, CPUClockStep: step,
	}
	return s, release, nil
}

// RunRing runs workers, and refuses the replies of a script whose files have changed.
func (s *Sampler) RunRing(ctx context.Context, ring worker.Ring) ([]worker.Reply, error) {
	replies, err := s.Processes.Run(ctx, ring)
	if err != nil {
		return nil, s.blameParallelism(ctx, ring, err)
	}
	w := ring.Workload
	for _, reply := range replies {
		for name, digest := range reply.Files {
			if before, known := w.Files[name]; known && before != digest {
				return nil, fmt.Errorf("%s, a file of the script %s, changed during the run; run again when it is saved",
					name, w.Name)
			}
		}
	}
	return replies, nil
}

// blameParallelism adds to the error of a parallel workload that it happens only in parallel, if that is so.
func (s *Sampler) blameParallelism(ctx context.Context, ring worker.Ring, err error) error {
	if err == nil || !catalog.RecipeOf(ring.Workload).EveryCore || max(ring.Workload.Procs, s.Host.Procs) == 1 {
		return err
	}
	ring.Workload.Procs = 1
	if _, errAlone := s.Processes.Run(ctx, ring); errAlone != nil {
		return err
	}
	return fmt.Errorf("this happens only in parallel, so look for what the engine shares between states, "+
		"as `go test -race` can: %w", err)
}

// Ask runs one side's worker alone. Its time limit is the timeout plus extraTime.
func (s *Sampler) Ask(
	ctx context.Context, of side.Side, w workload.Workload, req worker.Request, extraTime time.Duration,
) (worker.Reply, error) {
	replies, err := s.RunRing(ctx, worker.Ring{
		Workload: w, Calls: []worker.Call{{Binary: s.Workers.Of(of), Request: req}}, ExtraTime: extraTime,
	})
	if err != nil {
		return worker.Reply{}, err
	}
	return replies[0], nil
}

// Sides lists the sides that have a worker. The reference is first, so a failure on both is not blamed on the candidate.
func (s *Sampler) Sides() []side.Side {
	if s.Workers.Reference.Path == "" {
		return []side.Side{side.Candidate}
	}
	return []side.Side{side.Reference, side.Candidate}
}

// Unchanged returns an error if one of the sampler's own worker binaries has changed on disk.
func (s *Sampler) Unchanged() error {
	for _, of := range s.Sides() {
		if err := s.Workers.Of(of).Unchanged(); err != nil {
			return err
		}
	}
	return nil
}
