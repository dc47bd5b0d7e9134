// Package outcome defines the results that are not evidence files, in the form of their JSON reports.
// The commands fill them in, and package report lays them out.
package outcome

import (
	"fmt"
	"path/filepath"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Listing is one workload, as `list` shows it.
type Listing struct {
	Name string `json:"name"`
	// Suite is "script" for a user's script.
	Suite string `json:"suite"`
	// Unit says what one unit does. For a script it is the path.
	Unit   string          `json:"unit"`
	Kind   workload.Kind   `json:"kind"`
	GCMode workload.GCMode `json:"gc_mode"`
	Locked []metric.Metric `json:"locked,omitempty"`
	// Units is the size of a sample in qualify at scale 1, or 0 for a script.
	Units int `json:"units"`
}

// Coverage says which workloads run one of an engine's functions.
type Coverage struct {
	evidence.Function
	// Workloads run the function in their timed units. SetUp lists those that run it only before or after.
	Workloads []string `json:"workloads"`
	SetUp     []string `json:"set_up"`
}

// Calibration is the outcome of `calibrate`: how far this machine's timings can be trusted.
// Counts are of workloads, added up over the repeats; the rest are fractions.
type Calibration struct {
	Verdict evidence.Status `json:"verdict"`
	Policy  evidence.Policy `json:"-"`
	Repeats int             `json:"repeats"`
	// Share is the extra work added to one side, as a fraction.
	Share float64 `json:"share"`

	// Cells come from the first run of the engine against itself.
	Cells []evidence.Cell `json:"cells"`
	// Error is the RMS distance from 1 of the timing ratios of the engine against itself.
	Error float64 `json:"rms_error"`
	// Same counts the verdicts of the engine against itself, and Planted the verdicts with the extra work.
	Same    Tally `json:"same"`
	Planted Tally `json:"planted"`
	// Resolution is the least slowdown whose interval would clear 1, for the
	// median workload and for the worst.
	Resolution      float64 `json:"resolution"`
	WorstResolution float64 `json:"worst_resolution"`
}

// A Tally counts the workloads that ended each way.
type Tally struct {
	Passed    int `json:"passed"`
	Failed    int `json:"failed"`
	Undecided int `json:"undecided"`
}

// Total is the number of workloads.
func (t Tally) Total() int { return t.Passed + t.Failed + t.Undecided }

// An Explanation is the outcome of `explain`: where the candidate spends more, or less, on one workload.
type Explanation struct {
	Policy   evidence.Policy `json:"-"`
	Workload string          `json:"workload"`
	// CPURatio is the ratio of the profiled processes' CPU times. CPUShown is set if it is significantly above 1.
	CPURatio float64          `json:"cpu_ratio"`
	CPUShown bool             `json:"cpu_shown"`
	Causes   []evidence.Cause `json:"causes"`
	// CPUSaved and Savings are like CPUShown and Causes, for where the candidate spends less.
	CPUSaved bool             `json:"cpu_saved"`
	Savings  []evidence.Cause `json:"savings"`
	// Late are the cells whose cost appears only in long runs. Their causes come from profiles of long runs.
	Late []evidence.Cell `json:"late"`
	// Out, if set, is the folder that has the profiles.
	Out string `json:"out,omitempty"`
}

// ProfilePath is where `explain --out dir` saves one side's profile of a kind, "cpu", "heap" or "peak".
func ProfilePath(dir string, of side.Side, kind string) string {
	return filepath.Join(dir, fmt.Sprintf("%s.%s.pprof", of, kind))
}

// A Bisection is the outcome of `bisect`.
type Bisection struct {
	// Verdict is Regression when one commit was found, and Pass when the bad end passes.
	Verdict  evidence.Status `json:"verdict"`
	Workload string          `json:"workload"`
	// Cells are the results of the --bad commit.
	Cells []evidence.Cell `json:"cells"`
	// Steps are the commits that were tried, in that order.
	Steps []Step `json:"steps"`
	// Suspects has the first bad commit, or every commit that could be the first.
	Suspects []Step `json:"suspects"`
	// Gradual is set only if several commits caused the rise, and none would break the ceiling alone.
	Gradual *Rise `json:"gradual"`
	// Config and Accepted are from the settings file. The entries' standings are at the bad end.
	Config   *evidence.Config        `json:"config"`
	Accepted []evidence.AcceptedCost `json:"accepted"`
}

// A Rise is a gradual increase of a metric, as ratios to the good commit.
type Rise struct {
	Metric metric.Metric `json:"metric"`
	// Before is the highest ratio of a commit that did not fail, and Whole that of the bad end.
	Before float64 `json:"before"`
	Whole  float64 `json:"whole"`
}

// A Step is one commit and how it did against the good one.
type Step struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Status is empty for a commit that was skipped, and Skipped then says why.
	Status  evidence.Status `json:"status,omitempty"`
	Worst   *evidence.Cell  `json:"worst,omitempty"`
	Skipped string          `json:"skipped,omitempty"`
}

// A Pinning says what `measure --write-budget` did to a file.
type Pinning struct {
	Path string `json:"path"`
	// Added counts the new lines.
	Added   int      `json:"added"`
	Changes []Change `json:"changes"`
}

// A Change is a line of a budget that was there before and now differs.
type Change struct {
	Before evidence.Allowance `json:"before"`
	After  evidence.Allowance `json:"after"`
	// HandSet is true if the user had set the budget by hand, so it was kept.
	HandSet bool `json:"hand_set"`
}
