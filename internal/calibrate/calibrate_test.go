package calibrate_test

import (
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/calibrate"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/fake"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/report"
)

func TestPlantedWorkMustBeJudgedRightly(t *testing.T) {
	for _, c := range []struct {
		traits  string
		share   float64
		planted outcome.Tally
		verdict evidence.Status
	}{
		{"quiet", 0.5, outcome.Tally{Failed: 2}, evidence.Pass},
		{"quiet", 0.02, outcome.Tally{Passed: 2}, evidence.Pass},
		{"noise=0.9", 0.11, outcome.Tally{Undecided: 2}, evidence.Inconclusive},
	} {
		engine, request := fake.NewEngine(t), fake.Request("^(userdata|retained_dense_tables)$")
		engine.Commit(c.traits)
		request.Versions.Candidate.Engine, request.QuickPairs = engine.Dir, gate.MinPairs
		trust, err := calibrate.Run(t.Context(), fake.Lab(t), request, calibrate.Options{Repeats: 2, Share: c.share})
		if err != nil {
			t.Fatal(err)
		}
		if headline := report.OfCalibration(trust).Headline; trust.Planted != c.planted || !strings.HasPrefix(headline, strings.ToUpper(string(c.verdict))) {
			t.Errorf("%s, %v more: %s with %+v", c.traits, c.share, headline, trust.Planted)
		}
	}
}
