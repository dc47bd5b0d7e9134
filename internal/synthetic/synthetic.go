// Package synthetic makes up runs for the tests of judging and rendering, where the
// samples must be exactly known. The product does not import it.
package synthetic

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// Units is the size of every sample. Amount is the value of each of its totals, unless a test changes it.
const (
	Units  = 100
	Amount = 1_000_000
)

// Check runs a property test from a fixed seed.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

// A Run describes the evidence to generate.
type Run struct {
	Policy evidence.Policy
	// Pairs is the number of pairs for each workload.
	Pairs int
	// Edit changes each sample before it is recorded.
	Edit func(*evidence.Sample)
	// More are recorded after the samples.
	More []evidence.Record
}

// New is a run of equal engines under the default gates, without the leak gate.
func New(kind evidence.RuleKind, workloads ...workload.Workload) *Run {
	of := func(version string) *evidence.Worker {
		engine := evidence.Engine{Module: evidence.Upstream, Version: version, Digest: version}
		return &evidence.Worker{Engine: engine, SHA256: version, Verified: true}
	}
	p := evidence.Policy{
		Schema: evidence.Schema, SuiteProtocol: evidence.SuiteProtocol, Seed: 1, Scale: 1, Gates: gate.Defaults(metric.Ratios()),
		Workers: side.Pair[*evidence.Worker]{Candidate: of("v1.1.2"), Reference: of("v1.1.1")},
		Host:    evidence.Host{OS: "linux", Arch: "amd64", Jobs: 1, Procs: 1},
		Rule: evidence.Rule{
			Kind: kind, Version: evidence.RuleVersion, Pairs: gate.MinPairs, Alpha: gate.Alpha, Cells: gate.RatioCells(workloads),
		},
		Workloads: slices.Clone(workloads), Required: workload.Names(workloads),
	}
	for i := range p.Workloads {
		w := &p.Workloads[i]
		w.Units, w.Method = Units, workload.Turns
		if kind == evidence.Absolute {
			w.Metrics = w.Kind.Measured()
		}
	}
	if kind == evidence.Absolute {
		p.Workers.Reference, p.Rule, p.Gates = nil, evidence.Rule{Kind: kind, Version: evidence.RuleVersion}, evidence.Gates{}
	}
	return &Run{Policy: p, Pairs: gate.MinPairs, Edit: func(*evidence.Sample) {}}
}

// Named finds a built-in workload, or else makes a script of that name.
func Named(name string) workload.Workload {
	for _, w := range catalog.BuiltIn() {
		if w.Name == name {
			return w
		}
	}
	return catalog.Script(name, "")
}

// Scripts makes count script workloads.
func Scripts(count int) (scripts []workload.Workload) {
	for i := range count {
		scripts = append(scripts, catalog.Script(fmt.Sprintf("script_%04d", i), ""))
	}
	return scripts
}

// LeakLimits are the default limits of the leak gate.
func LeakLimits() map[string]metric.LeakLimit {
	limits := map[string]metric.LeakLimit{}
	for _, m := range metric.Leaks() {
		limits[m.LeakKey()] = m.Spec().Leak.Default
	}
	return limits
}

// totalsOf lists the totals that ratio metrics read.
func totalsOf(t *metric.Totals) (totals []*int64) {
	for _, field := range reflect.ValueOf(t).Elem().Fields() {
		if total := field.Addr().Interface().(*int64); total != &t.WaitNS && total != &t.UntimedNS {
			totals = append(totals, total)
		}
	}
	return totals
}

// Even returns totals in which every metric is Amount.
func Even() (t metric.Totals) {
	for _, total := range totalsOf(&t) {
		*total = Amount
	}
	return t
}

// Set changes the total that a metric reads.
func Set(t *metric.Totals, m metric.Metric, amount int64) {
	var probe metric.Totals
	for i, total := range totalsOf(&probe) {
		*total = Amount + int64(i)
	}
	*totalsOf(t)[m.Spec().Total(probe)-Amount] = amount
}

// With makes one metric of the candidate the given total in every sample.
func (r *Run) With(m metric.Metric, total int64) *Run {
	r.Edit = func(s *evidence.Sample) {
		if s.Side == side.Candidate {
			Set(&s.Totals, m, total)
		}
	}
	return r
}

// Judge records the run in memory and judges it.
func (r *Run) Judge(tb rapid.TB) *gate.Result { return r.record(tb, nil) }

// Text is the run's evidence file.
func (r *Run) Text(tb rapid.TB) []byte {
	var text bytes.Buffer
	r.record(tb, &text)
	return text.Bytes()
}

func (r *Run) record(tb rapid.TB, file io.Writer) *gate.Result {
	tb.Helper()
	check := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	if rule := &r.Policy.Rule; rule.Kind == evidence.Fixed {
		rule.Pairs, rule.Summaries, rule.Samples = r.Pairs, len(r.Policy.Workloads), 2*r.Pairs*len(r.Policy.Workloads)
	}
	out, err := evidence.Start(file, r.Policy)
	check(err)
	for _, series := range r.Policy.Seed.Shuffled(0, out.Run.Series) {
		for round := 1; round <= r.Pairs; round++ {
			for _, of := range r.Policy.Seed.Sides(series.Name, round) {
				sample := evidence.Sample{
					Workload: series.Name, Side: of, Round: round, Units: Units, GCMode: series.GCMode, Checksum: 7,
					Totals: Even(),
				}
				if r.Policy.Workers.Of(of) != nil {
					r.Edit(&sample)
					check(out.Write(sample))
				}
			}
		}
	}
	check(out.Write(r.More...))
	result := gate.Judge(out.Run)
	check(out.Write(result.Closing(out.Run)...))
	return result
}
