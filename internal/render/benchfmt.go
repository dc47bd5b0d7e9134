package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"golang.org/x/perf/benchfmt"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

// benchName percent-encodes what has a meaning in a benchmark's name.
func benchName(workload string, procs int) benchfmt.Name {
	name := []byte("Workload/")
	for _, r := range workload {
		if unicode.IsGraphic(r) && !unicode.IsSpace(r) && !strings.ContainsRune("/=%", r) {
			name = append(name, string(r)...)
			continue
		}
		for _, b := range []byte(string(r)) {
			name = fmt.Appendf(name, "%%%02X", b)
		}
	}
	return fmt.Appendf(name, "-%d", procs)
}

// writeBenchfmt has a line for each sample. Only the key "side" differs between
// them, and the reference comes first, so `benchstat -col side` takes it as the base.
func writeBenchfmt(out io.Writer, d *report.Document) error {
	r, buffered := d.Result, bufio.NewWriter(out)
	writer, p := benchfmt.NewWriter(buffered), r.Policy
	var line benchfmt.Result
	set := func(key, value string) {
		line.SetConfig(key, fmt.Sprintf("%.8000s", Visible(value))) // Readers of the format limit a line.
		if at, ok := line.ConfigIndex(key); ok {
			line.Config[at].File = true
		}
	}
	set("goos", p.Host.OS)
	set("goarch", p.Host.Arch)
	set("cpu", p.Host.CPU)
	for _, of := range side.Both {
		if w := p.Workers.Of(of); w != nil {
			set(string(of), w.Engine.String())
		}
	}
	if config := p.Config; config != nil {
		set("settings", config.Path)
	}
	set("verdict", d.Headline)
	better, worse := r.Moved()
	set("better", report.DescribeMoves(better))
	set("worse", report.DescribeMoves(worse))
	for i, cost := range r.AcceptedCosts() {
		set(fmt.Sprint("accepted-", i+1), fmt.Sprintf("%s up to %g, %s: %s", cost.Cell(), cost.Ratio, cost.Standing, cost.Reason))
	}
	if r.Incomplete || len(r.Failures) > 0 {
		set("evidence", "incomplete")
	}
	for _, of := range []side.Side{side.Reference, side.Candidate} {
		set("side", string(of))
		for _, series := range r.Series {
			line.Name = benchName(series.Name, cmp.Or(series.Procs, p.Host.Procs))
			for _, sample := range series.Samples.Of(of) {
				for _, line.Values = range benchValues(series, sample) {
					line.Iters = sample.Units
					if err := writer.Write(&line); err != nil {
						return err
					}
				}
			}
		}
	}
	return buffered.Flush()
}

// benchValues has one set of values for a sample, or one for each of its batches.
func benchValues(series *evidence.Series, s evidence.Sample) (lines [][]benchfmt.Value) {
	for _, totals := range s.Intervals() {
		var values []benchfmt.Value
		for _, m := range series.Ratios() {
			values = append(values, benchfmt.Value{
				Value: m.In(totals) / float64(series.Divisor(m, s.Units)), Unit: m.Spec().BenchUnit,
			})
		}
		lines = append(lines, values)
	}
	return lines
}
