package audit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/stats"
	"github.com/embedbench/embedbench/internal/workload"
)

// This file holds all support for earlier rule versions. Evidence of version 1 does not describe
// its workloads, so the catalog of that release is frozen here. Never edit that catalog.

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

// describeWorkloads fills in what a policy of rule version 1 leaves unsaid.
func describeWorkloads(p *evidence.Policy) {
	p.Rule.Version = 1
	if p.Rule.Kind == evidence.Fixed {
		p.Required = releasedCatalog[:releasedCoreSize]
	}
	for i := range p.Skipped {
		p.Skipped[i].Reason += " in the engine"
	}
	for i := range p.Workloads {
		w := &p.Workloads[i]
		w.Kind, w.Order, w.Locked = workload.Timing, slices.Index(releasedCatalog, w.Base), releasedLocks[w.Base]
		switch {
		case w.Base == "":
			w.Kind, w.Order = workload.Script, len(releasedCatalog)
		case w.GCMode == workload.GCRetained:
			w.Kind = workload.Retained
		case w.Base == "cold_start":
			w.Kind = workload.ColdStart
		case w.Base == "module_set" || w.Base == "module_reload":
			w.Kind = workload.Lifecycle
		}
		switch {
		case p.Rule.Kind == evidence.Absolute && w.Kind == workload.Retained:
			w.Metrics = []metric.Metric{metric.Wall, metric.Retained, metric.Bytes, metric.Allocs}
		case p.Rule.Kind == evidence.Absolute:
			w.Metrics = []metric.Metric{metric.Wall, metric.Bytes, metric.Allocs}
		case w.Kind == workload.Retained:
			w.Metrics, w.Method = []metric.Metric{metric.CPU, metric.Retained, metric.Bytes, metric.Allocs}, workload.BackToBack
		default:
			w.Metrics, w.Method = append(slices.Clip(releasedTiming), metric.LeakedObjects, metric.LeakedBytes), workload.BackToBack
		}
	}
}

// A migration reads the records of one file, and brings those of earlier rule versions up to date.
type migration struct {
	policy evidence.Policy
	// retaken counts the pairs that version 1 discarded because a sample was disturbed.
	retaken int
	// halfRetaken is set after a discarded sample that was not disturbed. Its partner must then be disturbed.
	halfRetaken bool
}

var errNotDisturbed = errors.New("a pair was retaken that was not disturbed")

func (m *migration) decode(kind string, line []byte) (evidence.Record, error) {
	if kind == "retaken" && m.policy.Rule.Version == 1 {
		return nil, m.countRetaken(line)
	} else if m.halfRetaken {
		return nil, errNotDisturbed
	}
	record, err := evidence.Decode(kind, line)
	switch record := record.(type) {
	case evidence.Policy:
		if record.Rule.Version == 0 { // Version 1 did not write its number.
			describeWorkloads(&record)
		}
		for i, a := range record.Gates.Accepted { // Before version 3, an entry did nothing to a locked cell.
			record.Gates.Accepted[i].Ignored = record.Rule.Version < 3 && slices.ContainsFunc(record.Workloads,
				func(w workload.Workload) bool { return w.Name == a.Workload && slices.Contains(w.Locked, a.Metric) })
		}
		m.policy = record
		return record, err
	case evidence.Sample:
		if m.policy.Rule.Version == 1 { // Version 1 counted the wait for a core as wall time.
			record.WaitNS = 0
		}
		return record, err
	}
	return record, err
}

func (m *migration) countRetaken(line []byte) error {
	var s struct {
		evidence.Sample
		SlowedNS int64 `json:"slowed_ns"`
	}
	if err := json.Unmarshal(line, &s); err != nil {
		return err
	}
	rule, lost := m.policy.Rule, s.WaitNS+s.SlowedNS
	disturbed := rule.Retakes > 0 && float64(lost) > rule.WaitShare*float64(s.WallNS) && lost > int64(time.Millisecond)
	if disturbed {
		m.retaken++
	} else if m.halfRetaken || s.Side != m.policy.Seed.Sides(s.Workload, s.Round)[0] {
		return errNotDisturbed
	}
	m.halfRetaken = !disturbed
	return nil
}

func (m *migration) remarks() []string {
	if m.retaken == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Pairs that were disturbed, and so retaken: %d.", m.retaken)}
}

// asWritten is a summary as a policy's release wrote it. Before version 3, an amount that was not measured was 0.
func asWritten(p *evidence.Policy, summary evidence.Summary) evidence.Summary {
	if p.Rule.Version > 2 {
		return summary
	}
	summary.Cells = slices.Clone(summary.Cells)
	for i := range summary.Cells {
		c := &summary.Cells[i]
		c.Candidate, c.Reference = cmp.Or(c.Candidate, new(0.0)), cmp.Or(c.Reference, new(0.0))
	}
	return summary
}

// ruleOf is the rule as it was when a policy was written. Version 1 ran a sign test on the median of the pair ratios.
func ruleOf(p *evidence.Policy) gate.Rule {
	rule := gate.RuleOf(p)
	rule.FindsFixedLeaks = p.Rule.Version > 2
	if p.Rule.Version > 1 {
		return rule
	}
	rule.AllowsLeakSteps, rule.ForgivesRareStrays, rule.ComparesScreenings = false, false, true
	if p.Rule.Kind == evidence.Sequential {
		rule.Centre = func(_ *evidence.Policy, o gate.Observations) (float64, evidence.Mark) {
			return stats.Median(o.Ratios()), ""
		}
		rule.Bound = func(p *evidence.Policy, o gate.Observations) (b gate.Bounds) {
			_, b.High = stats.MedianBounds(stats.Sorted(o.Ratios()), p.Rule.Alpha)
			b.Low, b.StrictHigh = stats.MedianBounds(stats.Sorted(o.Ratios()), p.Rule.Alpha/float64(p.Rule.Cells))
			return b
		}
	}
	return rule
}
