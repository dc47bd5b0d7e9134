package experiment

import (
	"maps"
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/workload"
)

func TestFocusCoversEveryChangedFunction(t *testing.T) {
	var workloads []workload.Workload
	var traces []collect.Trace
	for _, w := range []struct {
		name  string
		timed []int
	}{
		{"retained_states_full", []int{1}}, {"state_full", []int{1, 2, 3, 4}}, {"userdata", []int{1, 2}},
		{"lang_op_loops", []int{3, 4}}, {"lang_op_goto", []int{5}}, {"script", []int{1}},
	} {
		workloads, traces = append(workloads, synthetic.Named(w.name)), append(traces, collect.Trace{Timed: w.timed})
	}
	const quarter = time.Second / 4
	for _, c := range []struct {
		changed []int
		outside bool
		want    map[string]time.Duration
	}{
		{[]int{1, 2}, true, map[string]time.Duration{"userdata": time.Second}},
		{[]int{1, 3, 4, 5}, false, map[string]time.Duration{"userdata": time.Second, "lang_op_loops": quarter, "lang_op_goto": quarter}},
		{[]int{9}, true, map[string]time.Duration{"state_full": time.Second}},
		{[]int{9}, false, nil},
	} {
		if got := focusOn(c.changed, c.outside, workloads, traces); !maps.Equal(got, c.want) {
			t.Errorf("%v: got %v", c.changed, got)
		}
	}
}
