package collect

import (
	"context"
	"maps"
	"math"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	// SampleTime spans several collections, and is many times a process's start-up.
	SampleTime = 20 * time.Millisecond
	// CountingTime is enough when only memory is judged.
	CountingTime = 3 * time.Millisecond
	// scaleOneTime is roughly how long the catalog's units take.
	scaleOneTime    = 80 * time.Millisecond
	longestForSetUp = time.Second
	// slowSideLimit keeps a far slower side from making the run long.
	slowSideLimit = 8
)

// A Sized workload has one unit count for both sides.
type Sized struct {
	evidence.Workload
	// UnitTime is that of the slower side.
	UnitTime time.Duration
}

// AtScale gives workloads the catalog's units, times scale.
func AtScale(workloads []catalog.Workload, scale float64) []evidence.Workload {
	sized := make([]evidence.Workload, len(workloads))
	for i, w := range workloads {
		units := min(max(1, math.Round(float64(w.Entry().Units)*scale)), catalog.UnitLimit)
		sized[i] = evidence.Workload{Workload: w, Digest: w.Digest(), Units: int(units)}
	}
	return sized
}

// Size finds, by trial, the units that make a sample last about target on this
// machine. With checkScripts, scripts must give the same output on both engines.
func (s *Sampler) Size(ctx context.Context, workloads []catalog.Workload, target time.Duration, checkScripts bool) ([]Sized, error) {
	sized := make([]Sized, len(workloads))
	return sized, s.Each(ctx, "sizing samples", len(workloads), func(ctx context.Context, i int) (err error) {
		if sized[i], err = s.size(ctx, workloads[i], target); err != nil || !checkScripts || !workloads[i].IsScript() {
			return err
		}
		return s.checkScript(ctx, sized[i].Workload)
	})
}

func (s *Sampler) size(ctx context.Context, w catalog.Workload, target time.Duration) (Sized, error) {
	step, most := w.UnitRange()
	fit := func(units float64) int { return min(max(1, int(math.Round(units/float64(step))))*step, most) }
	usual := scaleOneTime
	if most < catalog.UnitLimit {
		usual = SampleTime // Its units are bounded by memory, not by time.
	}
	units := fit(float64(w.Entry().Units) * float64(target) / float64(usual) / 2)
	if w.IsRetained() {
		target /= 2 // The collections and the reading back take as long again.
	}
	for {
		fastest, slowest, wanted := math.Inf(1), 0.0, float64(target)
		for _, of := range s.sides() {
			reply, err := s.Ask(ctx, of, w, timed(units))
			if err != nil {
				return Sized{}, err
			}
			w.Files = withFiles(w.Files, reply)
			took := float64(workingTime(reply.WallNS, reply.WaitNS))
			fastest, slowest = min(fastest, took), max(slowest, took)
			if setUp := float64(reply.CPU) - took - took/float64(units); w.IsScript() && target >= SampleTime {
				// The cpu cell covers the whole process, and should not be mostly set-up.
				wanted = max(wanted, min(2*setUp, float64(longestForSetUp)))
			}
		}
		growth := wanted / max(fastest, slowest/slowSideLimit)
		next := fit(float64(units) * min(growth, 100))
		if growth < 4 || next == units {
			return Sized{evidence.Workload{Workload: w, Digest: w.Digest(), Units: next}, time.Duration(slowest/float64(units)) + 1}, nil
		}
		units = next
	}
}

// workingTime is an interval without its wait for a core. The wait is read just
// outside the interval and can exceed a short one, so it never takes all of it.
func workingTime(wallNS, waitNS int64) int64 { return max(wallNS-waitNS, wallNS/8, 1) }

func withFiles(files map[string]string, reply worker.Reply) map[string]string {
	if files == nil {
		return reply.Files
	}
	maps.Copy(files, reply.Files)
	return files
}
