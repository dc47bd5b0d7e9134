package outcome

import (
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
)

// A History is the outcome of `history`.
type History struct {
	// Verdict, Cells and Failures describe the tip commit. Error, if set, is why the tip could not be compared.
	Verdict  evidence.Status    `json:"verdict"`
	Cells    []evidence.Cell    `json:"cells"`
	Failures []evidence.Failure `json:"failures"`
	Error    string             `json:"error,omitempty"`

	Base Commit `json:"base"`
	// Commits are those after the base, oldest first.
	Commits []Commit `json:"commits"`
	// Curves has one entry for each cell with a step or a drift.
	Curves []Curve `json:"curves"`
	// Results is the folder with the evidence. Measured counts the files there that this run wrote.
	Results  string `json:"results"`
	Measured int    `json:"measured"`
}

// A Commit is how one commit did against the base.
type Commit struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Cells is empty for a commit that was not measured, and Skipped then says why.
	Cells   []evidence.Cell `json:"cells"`
	Skipped string          `json:"skipped,omitempty"`
	// Broken is set if the commit was skipped because it does not build or run, rather than for changing nothing.
	Broken   bool               `json:"broken,omitempty"`
	Failures []evidence.Failure `json:"failures,omitempty"`
	// Evidence names its files in the folder of results.
	Evidence []string `json:"evidence,omitempty"`
}

// A Curve has the steps and drifts of one cell, oldest first.
type Curve struct {
	Workload string        `json:"workload"`
	Metric   metric.Metric `json:"metric"`
	Changes  []Movement    `json:"changes"`
}

// A MovementKind says whether one commit made a change, or many small ones did.
type MovementKind string

// The kinds.
const (
	SingleStep MovementKind = "step"
	Drift      MovementKind = "drift"
)

// A Movement is a step or a drift.
type Movement struct {
	Kind MovementKind `json:"kind"`
	// Ratio is the cost after it over the cost before it.
	Ratio float64 `json:"ratio"`
	// Commits caused the change. A step lists several if the earlier ones could not be measured.
	Commits []string `json:"commits"`
}
