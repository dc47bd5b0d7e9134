package gate_test

import (
	"testing"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
)

func TestLeakGate(t *testing.T) {
	type set = side.Pair[int64]
	// 100 units allow 16 + 50 objects, and 1024 + 50 bytes; the first set passes only 64 + 50 bytes.
	for m, limits := range map[catalog.Metric][2]int64{catalog.LeakedObjects: {66, 66}, catalog.LeakedBytes: {114, 1074}} {
		first, over := limits[0], set{Candidate: limits[1] + 1}
		for name, c := range map[string]struct {
			sets   []set
			status evidence.Status
			mark   evidence.Mark
		}{
			"at the first limit":    {[]set{{Candidate: first}}, evidence.Pass, ""},
			"at the limit":          {[]set{over, {Candidate: limits[1]}}, evidence.Pass, ""},
			"over, and confirmed":   {[]set{over, over}, evidence.Regression, ""},
			"over, not confirmed":   {[]set{{Candidate: first + 1}}, evidence.Inconclusive, ""},
			"a cache that fills up": {[]set{over, {}}, evidence.Pass, ""},
			"on both sides":         {[]set{{Candidate: 9000, Reference: 9000}}, evidence.Pass, evidence.SharedLeak},
			"the reference frees":   {[]set{{Reference: -9000}}, evidence.Pass, ""},
			"too slow to count":     {nil, evidence.Inconclusive, evidence.TooSlow},
		} {
			run := synthetic.New(evidence.Sequential, synthetic.Named("script"))
			run.Policy.Gates.Leaks = new(gate.DefaultLeakLimits())
			for i, kept := range c.sets {
				for sample := range 2 * evidence.LeakSamples {
					of := side.Both[sample%2]
					// One wild sample in three must not decide.
					amount := kept.Of(of) + map[int]int64{0: 1e6}[sample]
					run.More = append(run.More, evidence.LeakSample{Workload: "script", Side: of, Confirming: i == 1, Units: 100, Objects: amount, Bytes: amount})
				}
			}
			if cell := cellOf(run.Judge(t), m); cell.Status != c.status || cell.Mark != c.mark {
				t.Errorf("%s, %s: %s, marked %q", m, name, cell.Status, cell.Mark)
			}
		}
	}
}
