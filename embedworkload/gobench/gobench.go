// Package gobench turns a Go test binary into a worker whose workloads are its benchmarks.
//
// The runner links it into the tests of a user's package, and builds those with a copy
// of package testing that calls [hooks]. Running, naming and cleaning up after benchmarks
// stay the work of package testing. Without -test.bench, the binary runs its tests as ever.
package gobench

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
	"github.com/embedbench/embedbench/embedworkload/system"
)

// hooks is the interface that the runner's copy of package testing calls. internal/build/testing_hooks.go.txt
// declares the same type.
type hooks = interface {
	// Serve takes the place of running the benchmarks. run runs those that match a pattern.
	Serve(run func(pattern string))
	// Begin is called before the first call of a benchmark's function. It returns 0 iterations to leave the benchmark
	// out. Otherwise, iterations is how often b.Loop runs, unless this is the measured benchmark.
	Begin(b *testing.B) (iterations int, measured bool)
	// Call wraps each call of the measured benchmark's function.
	Call(function func())
	// NextBatch is called by the measured benchmark's b.Loop when it has no iterations left. With 0, the loop ends.
	NextBatch(b *testing.B) (iterations int)
	// Parallel precedes a benchmark's RunParallel.
	Parallel(b *testing.B)
	// Probed follows the first call, in which b.N is 1.
	Probed(b *testing.B, reported map[string]float64)
	// Measure replaces the calls that follow the first. run calls the function once, and returns the metrics that it
	// reported. run is nil for a function that uses b.Loop.
	Measure(b *testing.B, run func(iterations int) map[string]float64)
	StartTimer()
	StopTimer()
	ResetTimer()
	Elapsed() (time.Duration, bool)
}

func init() {
	if patched, ok := any(new(testing.B)).(interface{ SetEmbedbenchHooks(hooks) }); ok {
		patched.SetEmbedbenchHooks(&server{})
	}
}

// EndUnit is what the runner adds to the top of each benchmark loop, so that a turn can end there.
func EndUnit() { harness.EndUnit() }

var (
	errFails = errors.New("the benchmark fails")
	errSkips = errors.New("the benchmark skips on this side; have it run, or leave it out with --bench")
)

// A server answers one request.
type server struct {
	req harness.Request
	// wanted has the names of the benchmarks to run and of their parents. It is nil when all are listed.
	wanted map[string]bool
	// found has the benchmarks that have run.
	found []harness.Benchmark
	// parallel is the latest benchmark that called RunParallel.
	parallel *testing.B
	// loop is set once the measured benchmark has called b.Loop.
	loop *loop

	// measured is set once reply and err are the outcome of measuring.
	measured bool
	reply    harness.Reply
	err      error
}

func (*server) StartTimer()             { harness.StartTimer() }
func (*server) StopTimer()              { harness.StopTimer() }
func (*server) ResetTimer()             { harness.ResetTimer() }
func (s *server) Parallel(b *testing.B) { s.parallel = b }

func (s *server) Elapsed() (time.Duration, bool) {
	elapsed, ok := harness.Elapsed()
	if s.loop != nil {
		return s.loop.elapsed + elapsed, true
	}
	return elapsed, ok
}

func (s *server) Serve(run func(pattern string)) {
	harness.Answer("", func(req harness.Request) (harness.Reply, error) {
		s.req = req
		if req.Mode == "list" {
			run(req.Workload)
			return harness.Reply{Benchmarks: s.found}, nil
		}
		if req.Mode == "set_up_profile" { // From here on, only the time on a benchmark's timer counts.
			return harness.ProfileSetUp(req, func() {})
		}
		s.wanted = withParents(append(slices.Collect(maps.Keys(req.Earlier)), req.Workload))
		before := system.CPUTime()
		run(".")
		// CPU time that the benchmark spends with its timer stopped does not count.
		s.reply.UntimedNS = int64(max(system.CPUTime()-before-s.reply.TimedCPU, 0))
		s.reply.NoBenchmark = !s.measured
		for _, b := range s.found {
			switch {
			case !strings.HasPrefix(req.Workload+"/", b.Name+"/"): // An earlier benchmark's failure is not this one's.
			case b.Failed:
				return s.reply, errFails
			case b.Skipped:
				return s.reply, errSkips
			}
		}
		return s.reply, s.err
	})
}

func withParents(names []string) map[string]bool {
	all := map[string]bool{}
	for _, name := range names {
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			all[name[:end]] = true
		}
	}
	return all
}

func (s *server) Begin(b *testing.B) (iterations int, measured bool) {
	if s.wanted != nil && (s.measured || !s.wanted[b.Name()]) {
		return 0, false
	}
	return max(1, s.req.Earlier[b.Name()]), s.wanted != nil && b.Name() == s.req.Workload
}

func (*server) Call(function func()) {
	harness.Stagger()
	harness.AtAnyDepth(function)
}

// serve measures a job, and keeps the outcome.
func (s *server) serve(job harness.Job) {
	s.reply, s.err = harness.Worker{Prepare: func(harness.Request) harness.Job { return job }}.Serve(s.req)
	s.measured = true
}

func (s *server) NextBatch(*testing.B) int {
	if s.loop == nil {
		s.loop = startLoop(s.serve)
	}
	return s.loop.nextBatch()
}

// Probed records a benchmark that fails or skips. A parent is not recorded again for a sub-benchmark's failure.
func (s *server) Probed(b *testing.B, reported map[string]float64) {
	if s.loop != nil && b.Name() == s.req.Workload {
		s.loop.finish()
		s.reply.Reported = finite(reported)
	}
	failedWithin := slices.ContainsFunc(s.found, func(sub harness.Benchmark) bool {
		return sub.Failed && strings.HasPrefix(sub.Name, b.Name()+"/")
	})
	if b.Failed() && !failedWithin || b.Skipped() {
		s.found = append(s.found, harness.Benchmark{Name: b.Name(), Failed: b.Failed(), Skipped: b.Skipped()})
	}
}

func (s *server) Measure(b *testing.B, run func(iterations int) map[string]float64) {
	var reported map[string]float64
	call := func(iterations int) {
		done := make(chan struct{})
		go func() { // Fatal and Skip end their goroutine.
			defer close(done)
			reported = run(iterations)
		}()
		<-done
	}
	switch iterations := s.req.Earlier[b.Name()]; {
	case s.wanted == nil:
		s.found = append(s.found, harness.Benchmark{Name: b.Name(), Parallel: s.parallel == b, Took: b.Elapsed()})
	case run == nil:
	case b.Name() == s.req.Workload:
		s.serve(jobOf(b, call))
		s.reply.Reported = finite(reported)
	case iterations > 1:
		call(iterations)
	}
	if s.wanted != nil && b.Failed() {
		s.found = append(s.found, harness.Benchmark{Name: b.Name(), Failed: true})
	}
}

// jobOf makes each batch one call of the benchmark's function, with b.N as its units.
func jobOf(b *testing.B, call func(iterations int)) harness.Job {
	return harness.Job{GC: harness.GCAutomatic, Restarts: true, Run: func(units int) uint64 {
		harness.StopTimer() // Package testing starts it again.
		call(units)
		if b.Failed() {
			abort.Check(errFails)
		} else if b.Skipped() {
			abort.Check(errSkips)
		}
		return 0
	}}
}

// finite removes NaN and infinite values, which JSON cannot encode.
func finite(reported map[string]float64) map[string]float64 {
	maps.DeleteFunc(reported, func(_ string, x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
	return reported
}
