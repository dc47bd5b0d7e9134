package gate_test

import (
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/synthetic"
)

func TestBudgetRules(t *testing.T) {
	type line = evidence.Allowance
	const pass, fail, wall, allocs = evidence.Pass, evidence.Regression, metric.Wall, metric.Allocs
	for name, c := range map[string]struct {
		line   line
		status evidence.Status
		mark   evidence.Mark
	}{
		"time judges the minimum":  {line{Metric: wall, Budget: 10}, pass, ""},
		"over":                     {line{Metric: wall, Budget: 9.9}, fail, evidence.OverBudget},
		"strictly less":            {line{Metric: wall, Budget: 10, Comparator: "<"}, fail, evidence.OverBudget},
		"another statistic":        {line{Metric: wall, Budget: 50, Statistic: "p95"}, fail, evidence.OverBudget},
		"warn":                     {line{Metric: wall, Budget: 1, WarnOnly: true}, pass, evidence.OverBudget},
		"zero judges the least":    {line{Metric: allocs, Budget: 0}, pass, ""},
		"memory judges the mean":   {line{Metric: allocs, Budget: 0.5}, fail, evidence.OverBudget},
		"zero and never zero":      {line{Metric: metric.Bytes, Budget: 0}, fail, evidence.OverBudget},
		"not measured, only warns": {line{Metric: metric.Retained, Budget: 1e9, WarnOnly: true}, fail, evidence.Unmeasured},
	} {
		run := synthetic.New(evidence.Absolute, synthetic.Named("go_to_lua"), synthetic.Named("userdata"))
		c.line.Workload, run.Pairs = "go_to_lua", 1
		run.Policy.Gates.Budget = []line{c.line}
		run.Edit = func(s *evidence.Sample) {
			s.Batches = []evidence.Batch{{WallNS: 1000, Bytes: 8}, {WallNS: 2000, Bytes: 8}, {WallNS: 9000, Bytes: 8, Allocs: 300}}
		}
		if r := run.Judge(t); len(r.Cells) != 1 || r.Verdict != c.status || r.Cells[0].Mark != c.mark {
			t.Errorf("%s: %s, %+v", name, r.Verdict, r.Cells)
		}
	}
}
