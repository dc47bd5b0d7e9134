package cause

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
)

const mib = 1 << 20

// An allocator is a function with the MiB that it keeps and drops.
type allocator struct {
	name          string
	live, garbage int64
}

// process is the profile of a process whose heap reached so many MiB.
func process(heap float64, allocators ...allocator) Process {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "alloc_space"}, {Type: "inuse_space"}}, Period: 4096}
	for _, a := range allocators {
		line := profile.Line{Function: &profile.Function{Name: neutralPackage + "/" + a.name, Filename: "state.go"}}
		p.Sample = append(p.Sample, &profile.Sample{
			Location: []*profile.Location{{Line: []profile.Line{line}}},
			Value:    []int64{(a.live + a.garbage) * mib, a.live * mib},
		})
	}
	return Process{Profile{Profile: p, Units: 1}, metric.Memory{Heap: heap * mib, GCPercent: 100}}
}

func TestCausesOfAPeak(t *testing.T) {
	run := allocator{"run", 1, 100}
	idle, usual := process(1), process(4, run)
	lax, deep := process(14, allocator{"run", 1, 130}), usual
	lax.GCPercent, deep.Stacks = 400, 10*mib
	// In each case, the peak was measured to rise from 10 to 20 MiB.
	for name, c := range map[string]struct {
		setUp, whole Process
		want         []string
	}{
		"live memory, with the garbage that it lets pile up": {
			idle, process(14, run, allocator{"keep", 5, 0}), []string{"keep 100%"},
		},
		"a table made at start-up, larger than what is resident": {
			process(65, allocator{"init", 64, 0}), process(128, run, allocator{"init", 64, 0}),
			[]string{"init 100% in set-up"},
		},
		"a table made at start-up, with the garbage that it lets pile up": {
			process(6, allocator{"init", 5, 0}), process(14, run, allocator{"init", 5, 0}),
			[]string{"init 100% in set-up"},
		},
		"garbage of set-up, which the units' garbage dwarfs": {
			process(11, allocator{"grow", 0, 12}), process(14, run, allocator{"grow", 0, 12}),
			[]string{"grow 100% in set-up"},
		},
		"garbage of the units": {idle, process(14, run, allocator{"copy", 0, 900}), []string{"copy 100%"}},
		"a little more garbage is no cause of a much larger heap": {
			idle, process(14, run, allocator{"copy", 0, 1}), []string{wholeHeap + " 100%"},
		},
		"a renamed function": {idle, process(14, allocator{"renamed", 1, 100}), []string{wholeHeap + " 100%"}},
		"more garbage in a heap of the same size": {
			idle, process(4, run, allocator{"copy", 1, 900}), []string{outsideHeap + " 100%"},
		},
		"a lax collector": {idle, lax, []string{"(the collector's setting: GOGC=400) 100%"}},
		"stacks":          {idle, deep, []string{goStacks + " 100%"}},
		"the heap in part": {
			idle, process(7, run, allocator{"keep", 3, 0}), []string{outsideHeap + " 70%", "keep 30%"},
		},
	} {
		cell := evidence.Cell{Metric: metric.PeakRSS, Reference: new(10.0 * mib), Ratio: new(2.0)}
		var got []string
		for _, cause := range Peak(cell, Peaks{
			SetUp: side.Pair[Process]{Candidate: c.setUp, Reference: idle},
			Whole: side.Pair[Process]{Candidate: c.whole, Reference: usual},
		}, 3) {
			text := fmt.Sprintf("%s %.0f%%", cause.Function, 100**cause.Share)
			if cause.SetUp {
				text += " in set-up"
			}
			got = append(got, text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
