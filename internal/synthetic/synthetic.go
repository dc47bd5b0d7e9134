// Package synthetic makes up runs for the tests of the pure packages, where the
// samples must be exactly known. The product does not import it.
package synthetic

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
)

// Units is the size of every sample, and Amount each of its totals until a test changes it.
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

// A Run is a recipe for evidence.
type Run struct {
	Policy evidence.Policy
	Pairs  int
	// Edit changes each sample before it is recorded.
	Edit func(*evidence.Sample)
	// More are recorded after the samples.
	More []evidence.Record
}

// New is a run of equal engines under the default gates.
func New(kind evidence.RuleKind, workloads ...catalog.Workload) *Run {
	of := func(version string) *provenance.Worker {
		return &provenance.Worker{Engine: engine.Identity{Module: engine.Upstream, Version: version, Digest: version}, SHA256: version, Verified: true}
	}
	p := evidence.Policy{
		Schema: evidence.Schema, SuiteProtocol: catalog.SuiteProtocol, Seed: 1, Scale: 1, Gates: gate.Defaults(),
		Workers: side.Pair[*provenance.Worker]{Candidate: of("v1.1.2"), Reference: of("v1.1.1")},
		Host:    evidence.Host{OS: "linux", Arch: "amd64", Jobs: 1, Procs: 1},
		Rule:    evidence.Rule{Kind: kind, Pairs: gate.LeastPairs, Alpha: gate.Alpha, Cells: gate.RatioCells(len(workloads))},
	}
	for _, w := range workloads {
		p.Workloads = append(p.Workloads, evidence.Workload{Workload: w, Digest: w.Digest(), Units: Units})
	}
	if kind == evidence.Absolute {
		p.Workers.Reference, p.Rule, p.Gates = nil, evidence.Rule{Kind: kind}, evidence.Gates{}
	}
	return &Run{Policy: p, Pairs: gate.LeastPairs, Edit: func(*evidence.Sample) {}}
}

// Named finds a built-in workload, or else makes a script of that name.
func Named(name string) catalog.Workload {
	for _, w := range catalog.BuiltIn() {
		if w.Name == name {
			return w
		}
	}
	return catalog.Workload{Name: name, GCMode: catalog.GCAutomatic}
}

// Scripts makes so many script workloads.
func Scripts(count int) (scripts []catalog.Workload) {
	for i := range count {
		scripts = append(scripts, catalog.Workload{Name: fmt.Sprintf("script_%04d", i), GCMode: catalog.GCAutomatic})
	}
	return scripts
}

// Set changes one total of a sample.
func Set(s *evidence.Sample, m catalog.Metric, total int64) {
	*map[catalog.Metric]*int64{
		catalog.CPU: &s.CPUNS, catalog.Wall: &s.WallNS, catalog.Bytes: &s.Bytes, catalog.Allocs: &s.Allocs, catalog.Retained: &s.RetainedBytes,
	}[m] = total
}

// With makes one metric of the candidate the given total in every sample.
func (r *Run) With(m catalog.Metric, total int64) *Run {
	r.Edit = func(s *evidence.Sample) {
		if s.Side == side.Candidate {
			Set(s, m, total)
		}
	}
	return r
}

// Checksum is one that a sample of the workload may have.
func Checksum(w catalog.Workload, units int) uint64 {
	if w.IsScript() {
		return 7
	}
	return w.Checksum(units)
}

// Judge records the run in memory and judges it.
func (r *Run) Judge(tb rapid.TB) *gate.Result { return r.record(tb, "") }

// Text is the run's evidence file.
func (r *Run) Text(tb testing.TB) []byte {
	path := filepath.Join(tb.TempDir(), "evidence.jsonl")
	r.record(tb, path)
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return text
}

func (r *Run) record(tb rapid.TB, path string) *gate.Result {
	tb.Helper()
	check := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	if rule := &r.Policy.Rule; rule.Kind == evidence.Fixed {
		rule.Pairs, rule.Summaries, rule.Samples = r.Pairs, len(r.Policy.Workloads), 2*r.Pairs*len(r.Policy.Workloads)
	}
	out, err := evidence.Start(evidence.Output{Path: path}, r.Policy)
	check(err)
	for _, series := range out.Run.Shuffled(0, out.Run.Series) {
		for round := 1; round <= r.Pairs; round++ {
			for _, of := range r.Policy.Seed.Sides(series.Name, round) {
				sample := evidence.Sample{
					Workload: series.Name, Side: of, Round: round, Units: Units, GCMode: series.GCMode, Checksum: Checksum(series.Workload.Workload, Units),
					CPUNS: Amount, WallNS: Amount, Bytes: Amount, Allocs: Amount, RetainedBytes: Amount,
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
	check(out.Close())
	return result
}
