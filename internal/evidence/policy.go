// Package evidence defines, writes and reads the JSON Lines record of a run.
// docs/evidence.md describes the format. Users keep these files, so a field that
// has been released keeps its name and meaning.
package evidence

import (
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/schedule"
	"github.com/embedbench/embedbench/internal/side"
)

// Schema is the version of the format.
const Schema = 2

// A Policy is the first record: everything that was fixed before the first sample.
type Policy struct {
	Schema        int       `json:"schema"`
	SuiteProtocol int       `json:"suite_protocol"`
	Runner        string    `json:"runner"`
	Started       time.Time `json:"started"`
	// Workers has no reference under the absolute rule.
	Workers   side.Pair[*provenance.Worker] `json:"provenance"`
	Host      Host                          `json:"host"`
	Seed      schedule.Seed                 `json:"seed"`
	Scale     float64                       `json:"scale"`
	Rule      Rule                          `json:"rule"`
	Gates     Gates                         `json:"gates"`
	Workloads []Workload                    `json:"workloads"`
	Skipped   []Skip                        `json:"skipped,omitempty"`
	Shard     *Shard                        `json:"shard,omitempty"`
	// ProgramSize is the size of a minimal program, under the absolute rule.
	ProgramSize int64 `json:"program_size,omitempty"`
}

// Host is the machine and what it let the sampler do.
type Host struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
	CPU  string `json:"cpu,omitempty"`
	CPUs int    `json:"cpus"`
	// Jobs pairs ran at once, each with Procs Ps.
	Jobs  int `json:"jobs"`
	Procs int `json:"procs"`
	// Pinned and WaitClock are false where the system cannot hold a worker to its
	// cores, or cannot tell how long it waited for one.
	Pinned      bool     `json:"pinned"`
	WaitClock   bool     `json:"wait_clock"`
	Environment []string `json:"environment"`
}

// A RuleKind says how samples are taken and turned into a verdict.
type RuleKind string

// The rules of compare, qualify and measure.
const (
	Sequential RuleKind = "sequential"
	Fixed      RuleKind = "fixed"
	Absolute   RuleKind = "absolute"
)

// A Rule says when sampling stops.
type Rule struct {
	Kind RuleKind `json:"kind"`
	// Pairs is the least number per workload, or under the fixed rule the exact one.
	Pairs   int `json:"pairs,omitempty"`
	Warmups int `json:"warmups,omitempty"`
	// Copies is how many staged files of each worker were tried for each workload, if more than one.
	Copies int `json:"copies,omitempty"`
	// Samples and Summaries are the exact record counts under the fixed rule.
	Samples   int `json:"samples,omitempty"`
	Summaries int `json:"summaries,omitempty"`
	// Alpha is the error rate of a pass, and of any false regression among Cells
	// cells. Cells counts those of every shard.
	Alpha float64 `json:"alpha,omitempty"`
	Cells int     `json:"cells,omitempty"`
	// MaxTime is the user's limit on sampling, or 0 for the default.
	MaxTime time.Duration `json:"max_time_ns,omitempty"`
	// FreshLayouts is set when every round has links of its own.
	FreshLayouts bool `json:"fresh_layouts,omitempty"`
	// A pair is retaken, up to Retakes times, when a sample lost more than
	// WaitShare of its wall time to waiting for a core, or to a slowed one.
	Retakes   int     `json:"retakes,omitempty"`
	WaitShare float64 `json:"wait_share,omitempty"`
	// IgnoreScriptOutput is set when scripts need not agree on what they return and print.
	IgnoreScriptOutput bool `json:"ignore_script_output,omitempty"`
}

// Disturbed reports whether the machine spoiled a sample. It knows nothing of
// the other side, so it cannot favour a result.
func (r Rule) Disturbed(s Sample) bool {
	lost := s.WaitNS + s.SlowedNS
	return r.Retakes > 0 && float64(lost) > r.WaitShare*float64(s.WallNS) && lost > int64(time.Millisecond)
}

// Gates are the limits that the user set.
type Gates struct {
	// Ceilings has the highest passing ratio of each metric; 0 turns its gate off.
	Ceilings  map[catalog.Metric]float64 `json:"ceilings,omitempty"`
	Overrides []Override                 `json:"overrides,omitempty"`
	// MaxCV is the noise guard of the fixed rule; 0 turns it off.
	MaxCV float64 `json:"max_cv"`
	// Leaks is nil when the leak gate is off.
	Leaks *LeakLimits `json:"leaks,omitempty"`
	// Metrics, if not empty, are the only ones judged.
	Metrics []catalog.Metric `json:"metrics,omitempty"`
	Budget  []Allowance      `json:"budget,omitempty"`
}

// An Override is the ceiling of one cell.
type Override struct {
	Workload string         `json:"workload"`
	Metric   catalog.Metric `json:"metric"`
	Ceiling  float64        `json:"ceiling"`
}

// LeakLimits say how much more than the reference the candidate may leave alive.
type LeakLimits struct {
	Objects LeakLimit `json:"objects"`
	Bytes   LeakLimit `json:"bytes"`
}

// A LeakLimit is an allowance for each sample and a tolerance for each of its units.
type LeakLimit struct {
	Allowance float64 `json:"allowance"`
	Tolerance float64 `json:"tolerance"`
}

// An Allowance is one line of a budget, in nanoseconds, bytes or objects.
type Allowance struct {
	Workload   string         `json:"workload"`
	Metric     catalog.Metric `json:"metric"`
	Baseline   float64        `json:"baseline"`
	Budget     float64        `json:"budget"`
	Comparator string         `json:"comparator"`
	Statistic  string         `json:"statistic,omitempty"`
	WarnOnly   bool           `json:"warn_only,omitempty"`
}

// A Workload is a selected workload and the size of its samples.
type Workload struct {
	catalog.Workload
	Digest string `json:"digest"`
	// Units is 0 where the worker sizes its own batches.
	Units int `json:"units"`
	// ExtraUnits are run by the candidate and not counted: a planted slowdown.
	ExtraUnits int `json:"extra_units,omitempty"`
}

// A Skip is a workload that the reference cannot run.
type Skip struct {
	Workload string `json:"workload"`
	Reason   string `json:"reason"`
}

// A Shard is one part of a selection that was split between machines.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Selection is a digest of the names of all the shards' workloads.
	Selection string `json:"selection"`
}
