package evidence

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/metric"
)

// This file opens evidence of rule version 1. Those files do not describe their
// workloads, so the catalog that they were written under is frozen here. Never edit it.

const releasedCoreSize = 23

// releasedCatalog has the core suite first, then the host suite, then the figures of an engine as a whole.
var releasedCatalog = strings.Fields(`
	state_full state_minimal state_minimal_gc_churn compile_execute lua_to_go go_to_lua lua_over_go_numeric_table userdata
	api_dense api_wide_numeric_scan api_repeated_record api_unique_record api_shared_prefix_unique_record api_generic_map
	api_mixed_walk_churn retained_program_graph retained_states_full retained_states_minimal retained_dense_tables
	retained_wide_numeric_tables retained_repeated_records retained_unique_records retained_generic_maps

	context_loop context_call document_roundtrip sandbox_request pooled_request shared_proto string_patterns string_build
	error_paths lua_tables lua_calls coroutine_context
	retained_shared_protos retained_deleted_keys retained_sparse_tables retained_coroutines

	cold_start module_set module_reload`)

var releasedTiming = []metric.Metric{metric.CPU, metric.Wall, metric.Bytes, metric.Allocs}

var releasedLocks = map[string][]metric.Metric{
	"api_unique_record":               {metric.CPU},
	"api_shared_prefix_unique_record": releasedTiming,
	"compile_execute":                 releasedTiming,
	"api_wide_numeric_scan":           releasedTiming,
	"lua_over_go_numeric_table":       releasedTiming,
	"retained_program_graph":          {metric.Retained},
	"retained_wide_numeric_tables":    {metric.Retained},
}

// migrated fills in what a policy of rule version 1 leaves unsaid.
func (p Policy) migrated() Policy {
	p.Rule.Version, p.Workloads = 1, slices.Clone(p.Workloads)
	if p.Rule.Kind == Fixed {
		p.Required = releasedCatalog[:releasedCoreSize]
	}
	p.Skipped = slices.Clone(p.Skipped)
	for i := range p.Skipped {
		p.Skipped[i].Reason += " in the engine"
	}
	for i := range p.Workloads {
		w := &p.Workloads[i]
		w.Kind, w.Order, w.Locked = Timing, slices.Index(releasedCatalog, w.Base), releasedLocks[w.Base]
		switch {
		case w.Base == "":
			w.Kind, w.Order = Script, len(releasedCatalog)
		case w.GCMode == GCRetained:
			w.Kind = Retained
		case w.Base == "cold_start":
			w.Kind = ColdStart
		case w.Base == "module_set" || w.Base == "module_reload":
			w.Kind = Lifecycle
		}
		switch {
		case p.Rule.Kind == Absolute && w.Kind == Retained:
			w.Metrics = []metric.Metric{metric.Wall, metric.Retained, metric.Bytes, metric.Allocs}
		case p.Rule.Kind == Absolute:
			w.Metrics = []metric.Metric{metric.Wall, metric.Bytes, metric.Allocs}
		case w.Kind == Retained:
			w.Metrics, w.Method = []metric.Metric{metric.CPU, metric.Retained, metric.Bytes, metric.Allocs}, BackToBack
		default:
			w.Metrics, w.Method = append(slices.Clip(releasedTiming), metric.LeakedObjects, metric.LeakedBytes), BackToBack
		}
	}
	return p
}

// releasedRule has the fields that only rule version 1 sets.
type releasedRule struct {
	// Copies is how many files of each worker were tried for each workload.
	Copies int `json:"copies,omitempty"`
	// A pair was taken again, up to Retakes times, when a sample lost more than WaitShare of its wall time.
	Retakes   int     `json:"retakes,omitempty"`
	WaitShare float64 `json:"wait_share,omitempty"`
}

// A retaken sample is of a pair that rule version 1 gave up and took again. It is not judged.
type retaken struct {
	Sample
	SlowedNS int64 `json:"slowed_ns"`
}

var errNotDisturbed = errors.New("a pair was retaken that was not disturbed")

func (retaken) kind() string { return "retaken" }

func (s retaken) addTo(r *Run) error {
	series, err := r.seriesOf(s.Workload, s.Side)
	if err == nil {
		err = s.check(r, series)
	}
	if err != nil {
		return err
	}
	rule, lost := r.Policy.Rule, s.WaitNS+s.SlowedNS
	disturbed := rule.Retakes > 0 && float64(lost) > rule.WaitShare*float64(s.WallNS) && lost > int64(time.Millisecond)
	// An attempt ended with its one disturbed sample, so only its first can be calm.
	if !disturbed && (r.awaitingDisturbed || s.Side != r.Policy.Seed.Sides(s.Workload, s.Round)[0]) {
		return errNotDisturbed
	}
	r.awaitingDisturbed = !disturbed
	if disturbed {
		series.Retaken++
	}
	return nil
}
