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
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

// hooks is what the runner's copy of package testing calls. That declares
// the same type, in internal/build/testing_hooks.go.txt.
type hooks = interface {
	// Serve takes the place of running the benchmarks. run runs those that match a pattern.
	Serve(run func(pattern string))
	// Probed follows the first run of a benchmark, which has one iteration.
	Probed(b *testing.B)
	// Measure takes the place of the runs after that. run makes one, and returns the reported metrics.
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

// A server answers one request.
type server struct {
	req harness.Request
	// found has the benchmarks that have run.
	found []harness.Benchmark
	// reply and err are the outcome of measuring.
	reply harness.Reply
	err   error
}

func (*server) StartTimer()                    { harness.StartTimer() }
func (*server) StopTimer()                     { harness.StopTimer() }
func (*server) ResetTimer()                    { harness.ResetTimer() }
func (*server) Elapsed() (time.Duration, bool) { return harness.Elapsed() }

func (s *server) Serve(run func(pattern string)) {
	harness.Answer("", func(req harness.Request) (harness.Reply, error) {
		s.req = req
		if req.Mode == "list" {
			run(req.Workload)
			return harness.Reply{Benchmarks: s.found}, nil
		}
		s.err = errors.New("there is no such benchmark on this side; restore it, or leave it out with --bench")
		before := harness.CPUTime()
		run(exactly(req.Workload))
		// What a benchmark keeps out of its timer is no part of its CPU time either.
		s.reply.UntimedNS = int64(max(harness.CPUTime()-before-s.reply.TimedCPU, 0))
		for _, b := range s.found {
			if b.Failed {
				return s.reply, errFails
			} else if b.Skipped && strings.HasPrefix(req.Workload+"/", b.Name+"/") {
				return s.reply, errSkips
			}
		}
		return s.reply, s.err
	})
}

var (
	errFails = errors.New("the benchmark fails")
	errSkips = errors.New("the benchmark skips on this side; have it run, or leave it out with --bench")
)

// exactly is the -test.bench pattern of one benchmark.
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

// Probed notes a benchmark that fails or skips. One whose failure is that of a sub-benchmark is not noted again.
func (s *server) Probed(b *testing.B) {
	failedWithin := slices.ContainsFunc(s.found, func(sub harness.Benchmark) bool {
		return sub.Failed && strings.HasPrefix(sub.Name, b.Name()+"/")
	})
	if b.Failed() && !failedWithin || b.Skipped() {
		s.found = append(s.found, harness.Benchmark{Name: b.Name(), Failed: b.Failed(), Skipped: b.Skipped()})
	}
}

func (s *server) Measure(b *testing.B, run func(iterations int) map[string]float64) {
	s.found = append(s.found, harness.Benchmark{Name: b.Name()})
	if s.req.Mode == "list" || b.Name() != s.req.Workload {
		return
	}
	s.reply, s.err = harness.Worker{Prepare: func(harness.Request) harness.Job { return jobOf(b, run) }}.Serve(s.req)
}

// jobOf makes each batch one call of the benchmark's function, with b.N as its units.
func jobOf(b *testing.B, run func(iterations int) map[string]float64) harness.Job {
	var reported map[string]float64
	return harness.Job{
		GC: harness.GCAutomatic, CollectsFirst: true,
		Run: func(units int) uint64 {
			harness.StopTimer() // Package testing starts it again.
			done := make(chan struct{})
			// Fatal and Skip end their goroutine.
			go harness.AtAnyDepth(func() {
				defer close(done)
				reported = run(units)
			})
			<-done
			if b.Failed() {
				harness.Check(errFails)
			} else if b.Skipped() {
				harness.Check(errSkips)
			}
			return 0
		},
		Complete: func(reply *harness.Reply) {
			// JSON has no such numbers.
			maps.DeleteFunc(reported, func(_ string, x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
			reply.Reported = reported
		},
	}
}
