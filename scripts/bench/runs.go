package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/stats"
)

// A run is the JSON report of one embedbench command.
type run struct {
	Verdict string
	Cells   []struct {
		Workload, Metric, Status string
		Ratio                    float64
	}
	Failures []evidence.Failure
	// Curves are those of a history.
	Curves []outcome.Curve
	Causes []struct{ Metric, Function string }

	// seconds leaves out the building of a host module's test binaries, and wholeSeconds nothing.
	seconds, wholeSeconds float64
	// progress is what the command wrote to standard error.
	progress []byte
	// unreadable is set if its output was not a JSON report.
	unreadable bool
}

// broken reports whether the run ended in an error, or without a report.
func (r run) broken() bool { return r.Verdict == "error" || r.unreadable }

// A progressLog keeps what embedbench says as it goes, and when it had built a host module.
type progressLog struct {
	text  []byte
	built time.Time
}

func (l *progressLog) Write(text []byte) (int, error) {
	if l.text = append(l.text, text...); l.built.IsZero() && bytes.Contains(l.text, []byte("listing benchmarks")) {
		l.built = time.Now()
	}
	return len(text), nil
}

// embedbench runs a command that must not end in an error.
func (b *bench) embedbench(args ...string) run {
	r := b.tryEmbedbench(args...)
	if r.broken() {
		log.Panicf("%s", r.progress)
	}
	return r
}

func (b *bench) tryEmbedbench(args ...string) (r run) {
	var out bytes.Buffer
	var progress progressLog
	cmd := exec.Command(filepath.Join(b.dir, "embedbench"), append(args, "--format=json")...)
	cmd.Stdout, cmd.Stderr = &out, &progress
	start := time.Now()
	_ = cmd.Run() // The verdict is in the output.
	r.seconds, r.wholeSeconds = time.Since(cmp.Or(progress.built, start)).Seconds(), time.Since(start).Seconds()
	err := json.Unmarshal(out.Bytes(), &r)
	r.progress, r.unreadable = progress.text, err != nil
	return r
}

// compare runs the core suite under a condition, with so many spins planted in the candidate.
// It leaves out the profiling that follows a regression.
func (b *bench) compare(c condition, spins, seed int, flags ...string) (r run) {
	args := []string{
		"compare", "--suite=core", "--causes=false", fmt.Sprint("--seed=", seed),
		"--candidate", b.engine(c, spins), "--reference", b.engine(c, 0),
	}
	c.during(seed, func() { r = b.embedbench(append(args, flags...)...) })
	return r
}

// wallRatios lists the ratios of the one time that the peer measures too, for some workloads or, with none named, all.
func (r run) wallRatios(workloads ...string) (ratios []float64) {
	for _, c := range r.Cells {
		if c.Metric == "wall" && (len(workloads) == 0 || slices.Contains(workloads, c.Workload)) {
			ratios = append(ratios, c.Ratio)
		}
	}
	return ratios
}

// A row is all the runs of one setting.
type row struct {
	label           string
	verdicts        map[string]int
	seconds, ratios []float64
}

func newRow(label string) *row { return &row{label: label, verdicts: map[string]int{}} }

func (w *row) add(r run, ratios []float64) {
	w.verdicts[r.Verdict]++
	w.seconds, w.ratios = append(w.seconds, r.seconds), append(w.ratios, ratios...)
	var unmet []string
	for _, c := range r.Cells {
		if c.Status == "regression" || c.Status == "inconclusive" {
			unmet = append(unmet, fmt.Sprintf("%s:%s %.3f %s", c.Workload, c.Metric, c.Ratio, c.Status))
		}
	}
	log.Printf("%s: %s in %.1f s, RMS %s %s", w.label, r.Verdict, r.seconds, percent(stats.RMSError(ratios)),
		strings.Join(unmet, ", "))
}

const rowHeader = "| Runs | Pass | Regression | Inconclusive | Median time | Longest |"

// String gives the row's label and the columns of rowHeader.
func (w *row) String() string {
	return fmt.Sprintf("| %s | %d | %d | %d | %d | %.1f s | %.1f s |", w.label, len(w.seconds),
		w.verdicts["pass"], w.verdicts["regression"], w.verdicts["inconclusive"], stats.Median(w.seconds), slices.Max(w.seconds))
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func printHeader(header string) {
	fmt.Printf("\n%s\n|---|%s\n", header, strings.Repeat("--:|", strings.Count(header, "|")-2))
}
