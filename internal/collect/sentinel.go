package collect

import (
	"context"
	"sync"
	"time"

	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/system"
)

const (
	probeInterval = 3 * time.Millisecond
	// The usual speed is the median of a few seconds of probes, so a lasting change becomes the usual.
	probeHistory = 1024
	// slowProbe is well beyond how much probes of a calm core vary.
	slowProbe = 1.1
)

// A sentinel times a few microseconds of fixed work on a lane's core, over and
// over. It sees what no clock of the scheduler does: the core itself running
// slower, as when another virtual machine takes its sibling thread. It knows
// nothing of the engine, and a nil one sees nothing.
type sentinel struct {
	mutex sync.Mutex
	seen  sightings

	history []float64
	usual   float64
	words   [1024]uint64
}

// sightings count probes, and add up the share of its time that each one lost.
type sightings struct {
	probes int
	lost   float64
}

// watch probes on the CPUs until the context ends.
func (s *sentinel) watch(ctx context.Context, cpus []int) {
	_ = system.OnCPUs(cpus, func() error { // The lane itself reports a failure to pin.
		for ctx.Err() == nil {
			time.Sleep(probeInterval)
			// The least of three leaves out cold caches and interrupts.
			s.note(float64(min(s.probe(), s.probe(), s.probe())))
		}
		return nil
	})
}

// probe keeps several of the core's units busy, as a busy sibling slows only such work.
func (s *sentinel) probe() time.Duration {
	start := time.Now()
	var a, b, c, d uint64
	for range 24 {
		for i := 0; i+3 < len(s.words); i += 4 {
			a, b, c, d = a+(s.words[i]^b), b+s.words[i+1]+3, c^(s.words[i+2]+d), d+(s.words[i+3]^5)
		}
	}
	s.words[0] = a + b + c + d
	return time.Since(start)
}

func (s *sentinel) note(took float64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.history = append(s.history, took); s.seen.probes%32 == 0 {
		s.history = s.history[max(0, len(s.history)-probeHistory):]
		s.usual = stats.Median(s.history)
	}
	if s.seen.probes++; took > slowProbe*s.usual {
		s.seen.lost += 1 - s.usual/took
	}
}

func (s *sentinel) look() sightings {
	if s == nil {
		return sightings{}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.seen
}

// lostSince is the share of its speed that the core has lost since an earlier look.
func (s *sentinel) lostSince(before sightings) float64 {
	now := s.look()
	return (now.lost - before.lost) / float64(max(now.probes-before.probes, 1))
}
