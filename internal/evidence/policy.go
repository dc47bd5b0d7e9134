// Package evidence defines the records of a run, and writes and reads them as JSON
// Lines. It starts no process and knows no catalog: a file says all that judging it
// needs. docs/evidence.md describes the format.
//
// Users keep these files, so a field that has been released keeps its name and meaning.
package evidence

import (
	"time"

	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// Schema is the version of the format.
const Schema = 2

// SuiteProtocol is the version of the workloads and of the exchange with workers.
const SuiteProtocol = 5

// A Policy is the first record: everything that was fixed before the first sample.
type Policy struct {
	Schema        int `json:"schema"`
	SuiteProtocol int `json:"suite_protocol"`
	// Runner is embedbench's own version.
	Runner  string    `json:"runner"`
	Started time.Time `json:"started"`
	// Workers has no reference under the absolute rule.
	Workers side.Pair[*Worker] `json:"provenance"`
	Host    Host               `json:"host"`
	Seed    Seed               `json:"seed"`
	// Scale multiplied the catalog's units under the fixed rule. It is 1 otherwise.
	Scale     float64             `json:"scale"`
	Rule      Rule                `json:"rule"`
	Gates     Gates               `json:"gates"`
	Workloads []workload.Workload `json:"workloads"`
	// Required names the workloads that a gated qualification may not leave out.
	Required []string `json:"required,omitempty"`
	Skipped  []Skip   `json:"skipped,omitempty"`
	// Overruns are selected workloads on which the candidate timed out. They are not in Workloads.
	Overruns []Overrun `json:"overruns,omitempty"`
	// Reach says which code differs between the engines, and which workloads run it. Only compare sets it.
	Reach *Reach `json:"reach,omitempty"`
	// Config is nil if no settings file was read.
	Config *Config `json:"config,omitempty"`
	// Tests is how the tests of a host module ended. It is nil if they were not run.
	Tests *Tests `json:"tests,omitempty"`
	// TestArgs are the user's arguments for a host module's test binaries.
	TestArgs []string `json:"test_args,omitempty"`
	// Shard is nil for a run that was not split.
	Shard *workload.Shard `json:"shard,omitempty"`
	// ProgramSize is the bytes of a minimal program under the absolute rule, or 0 if not known.
	ProgramSize int64 `json:"program_size,omitempty"`
}

// MinimalProgram is the workload name that a budget uses for Policy.ProgramSize.
const MinimalProgram = "minimal_program"

// Digests returns each worker's SHA-256. It is empty for a side that the run does not have.
func (p Policy) Digests() (digests side.Pair[string]) {
	for _, of := range side.Both {
		if w := p.Workers.Of(of); w != nil {
			*digests.At(of) = w.SHA256
		}
	}
	return digests
}

// Host describes the machine, and the measuring features that it supports.
type Host struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
	CPU  string `json:"cpu,omitempty"`
	CPUs int    `json:"cpus"`
	// Jobs is how many pairs ran at once. Procs is each worker's GOMAXPROCS.
	Jobs  int `json:"jobs"`
	Procs int `json:"procs"`
	// Pinned is set if workers were held to their cores, and WaitClock if they
	// could tell how long they waited for one.
	Pinned    bool `json:"pinned"`
	WaitClock bool `json:"wait_clock"`
	// CPUClockStep is the resolution of the CPU-time clock, or 0 if not known.
	CPUClockStep time.Duration `json:"cpu_clock_step_ns,omitempty"`
	// Environment is all of the workers' environment.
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

// RuleVersion is the version of the rules that new runs are judged by. A file
// keeps the version that it was written under.
const RuleVersion = 3

// A Rule says when sampling stops, and how the samples are judged.
type Rule struct {
	Kind    RuleKind `json:"kind"`
	Version int      `json:"version"`
	// Pairs is the minimum number of pairs per workload. Under the fixed rule it is the exact number.
	Pairs int `json:"pairs,omitempty"`
	// Warmups is the number of pairs that were thrown away first.
	Warmups int `json:"warmups,omitempty"`
	// Samples and Summaries are the exact record counts under the fixed rule.
	Samples   int `json:"samples,omitempty"`
	Summaries int `json:"summaries,omitempty"`
	// Alpha is the error rate of a pass. It is also the family-wise rate of false regressions
	// over Cells, the number of ratio cells in all shards.
	Alpha float64 `json:"alpha,omitempty"`
	Cells int     `json:"cells,omitempty"`
	// MaxTime is the user's limit on sampling, or 0 for the default.
	MaxTime time.Duration `json:"max_time_ns,omitempty"`
	// Benchtime is the user's length for long samples, or zero for each workload's own.
	Benchtime workload.Benchtime `json:"benchtime,omitzero"`
	// Precision is the target half-width of a gated ratio's interval, relative to its midpoint. 0 means no target.
	Precision float64 `json:"precision,omitempty"`
	// FreshLayouts is set if the workers were relinked during the run, with layouts derived from the seed.
	FreshLayouts bool `json:"fresh_layouts,omitempty"`
	// IgnoreScriptOutput is set when scripts need not agree on what they return and print.
	IgnoreScriptOutput bool `json:"ignore_script_output,omitempty"`
	// FirstPairsOnly is set if undecided cells got no further pairs.
	FirstPairsOnly bool `json:"first_pairs_only,omitempty"`
	// Copies, Retakes and WaitShare are only in old files, which package audit opens.
	Copies    int     `json:"copies,omitempty"`
	Retakes   int     `json:"retakes,omitempty"`
	WaitShare float64 `json:"wait_share,omitempty"`
}

// Gates are the limits that the user set.
type Gates struct {
	// Ceilings has the highest passing ratio of each metric; 0 turns its gate off.
	Ceilings  map[metric.Metric]float64 `json:"ceilings,omitempty"`
	Overrides []Override                `json:"overrides,omitempty"`
	// Accepted are the accept entries of the settings file. An override of the same cell wins.
	Accepted []Acceptance `json:"accepted,omitempty"`
	// Expected are claimed gains. One that is not shown makes the run inconclusive, but never a regression.
	Expected []Override `json:"expected,omitempty"`
	// MaxCV is the noise guard of the fixed rule, a coefficient of variation; 0 turns it off.
	MaxCV float64 `json:"max_cv"`
	// Leaks has the limit of each leak metric, by its LeakKey. It is nil when the leak gate is off.
	Leaks map[string]metric.LeakLimit `json:"leaks,omitempty"`
	// Metrics, if not empty, are the only ones judged.
	Metrics []metric.Metric `json:"metrics,omitempty"`
	Budget  []Allowance     `json:"budget,omitempty"`
}

// An Override is the ceiling of one cell.
type Override struct {
	Workload string        `json:"workload"`
	Metric   metric.Metric `json:"metric"`
	Ceiling  float64       `json:"ceiling"`
	// FromFile is set if the override comes from the settings file, and so may name a cell outside the run.
	FromFile bool `json:"-"`
}

// Cell is the name of the cell, as WORKLOAD:METRIC.
func (o Override) Cell() string { return o.Metric.Of(o.Workload) }

// An Allowance is one line of a budget, in nanoseconds, bytes or objects.
type Allowance struct {
	Workload string        `json:"workload"`
	Metric   metric.Metric `json:"metric"`
	Baseline float64       `json:"baseline"`
	Budget   float64       `json:"budget"`
	// Comparator is "<=" or "<".
	Comparator string `json:"comparator"`
	// Statistic is the figure to judge, such as "p95", or empty for the metric's usual one.
	Statistic string `json:"statistic,omitempty"`
	// WarnOnly is set if a figure over the budget is reported and still passes.
	WarnOnly bool `json:"warn_only,omitempty"`
}

// Tests is the outcome of a host module's tests, none of which failed on the candidate alone.
type Tests struct {
	// FailOnReference names the tests that failed on the reference, and perhaps on the candidate too.
	FailOnReference []string `json:"fail_on_reference,omitempty"`
}

// A Skip is a workload that the reference cannot run.
type Skip struct {
	Workload string `json:"workload"`
	Reason   string `json:"reason"`
}

// An Overrun is a growth workload on which the candidate ran out of time.
type Overrun struct {
	Workload string `json:"workload"`
	// Reference is how long the reference took for the work. The candidate had not finished it after Limit.
	Reference time.Duration `json:"reference_ns"`
	Limit     time.Duration `json:"limit_ns"`
}
