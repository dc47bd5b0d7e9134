package experiment_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/audit"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/fake"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/workload"
)

// compare judges an engine's working tree against a commit.
func compare(t *testing.T, engine fake.Engine, reference string, r experiment.Request) *gate.Result {
	t.Helper()
	r.Versions.Candidate.Engine, r.Versions.Reference.Engine = engine.Dir, engine.Dir+"@"+reference
	result, err := experiment.Compare(t.Context(), fake.Lab(t), r)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// conclusion is the verdict line of a result, and its notes.
func conclusion(r *gate.Result) string {
	d := report.Of(r, nil)
	return fmt.Sprint(d.Headline, d.Notes)
}

func TestVerdictsAndTheirEvidence(t *testing.T) {
	for traits, want := range map[string]string{
		"lua_to_go=1.05":          "PASS: 2 gated cells",
		"lua_to_go=1.5":           "REGRESSION in 1 of 2",
		"late:userdata=1.5":       "REGRESSION in 1 of 2",
		"lua_to_go=1.1 noise=0.2": "To settle the undecided cells, raise --max-time",
		"crashes:userdata":        "ERROR: 1 workload could not be compared; of the other gated cells, 0 of 1 failed",
	} {
		engine, request := fake.NewEngine(t), fake.Request("^(lua_to_go|userdata)$")
		base := engine.Commit("base")
		engine.Commit(traits)
		request.Output.Path = filepath.Join(t.TempDir(), "evidence.jsonl")
		live := conclusion(compare(t, engine, base, request))
		reopened, err := audit.Open(request.Output.Path)
		if err != nil || !strings.Contains(live, want) || conclusion(reopened) != live {
			t.Errorf("%s: %s, and reopened %v", traits, live, err)
		}
	}
}

func TestParallelWorkloads(t *testing.T) {
	const blame = "this happens only in parallel"
	for _, c := range []struct {
		cores        int
		traits, want string
	}{
		{4, "parallel_keys=1.5", "REGRESSION in 1 of 2"},
		{1, "parallel_keys=1.5", "Skipped, not passed: parallel_keys (it is not judged on one core)"},
		{4, "races:parallel_keys", blame},
		{4, "crashes:parallel_keys", "it crashed"},
	} {
		engine, request, lab := fake.NewEngine(t), fake.Request("^(parallel_keys|userdata)$"), fake.Lab(t)
		request.Versions.Candidate.Engine, request.Versions.Reference.Engine = engine.Dir, engine.Dir+"@"+engine.Commit("base")
		engine.Commit(c.traits)
		lab.Sampler.Cores = c.cores
		result, err := experiment.Compare(t.Context(), lab, request)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(conclusion(result), result.Failures); !strings.Contains(got, c.want) || c.want != blame && strings.Contains(got, blame) {
			t.Errorf("%s on %d cores: %s", c.traits, c.cores, got)
		}
	}
}

func TestAffectedLeavesOutWhatRunsNoChangedFunction(t *testing.T) {
	engine, request := fake.NewEngine(t), fake.Request("^(lua_to_go|userdata)$")
	base := engine.Commit("userdata=1")
	engine.Commit("userdata=1.01")
	request.Affected = true
	policy := compare(t, engine, base, request).Policy
	if len(policy.Workloads) != 1 || policy.Workloads[0].Long.Length < 900*time.Millisecond || !slices.Equal(policy.Reach.LeftOut, []string{"lua_to_go"}) {
		t.Errorf("%+v, %+v", policy.Workloads, policy.Reach)
	}
}

func TestSettingsLapseOnceTheyAreMerged(t *testing.T) {
	engine, request := fake.NewEngine(t), fake.Request("^(lua_to_go|userdata)$")
	base := engine.Commit("base")
	engine.Write(config.Name, "accept: [{workload: lua_to_go, metric: wall, ratio: 2, reason: Known.}]\nexpect: userdata:wall=0.6")
	merged := engine.Commit("lua_to_go=1.5 userdata=0.5")
	var err error
	if request.File, err = config.Read(filepath.Join(engine.Dir, config.Name)); err != nil {
		t.Fatal(err)
	}
	request.Gates.Expected = []evidence.Override{{Workload: "userdata", Metric: metric.Wall, Ceiling: 0.6, FromFile: true}}
	headline := report.Of(compare(t, engine, base, request), nil).Headline
	for _, want := range []string{"PASS", "1 expected gain shown", "1 accepted cost", "the gates differ"} {
		if !strings.Contains(headline, want) {
			t.Errorf("want %q: %s", want, headline)
		}
	}
	engine.Commit("lua_to_go=2.25 userdata=0.5")
	again := compare(t, engine, merged, request)
	if again.Verdict != evidence.Regression || again.AcceptedCosts()[0].Standing != evidence.Lapsed || len(again.NotShown()) > 0 {
		t.Errorf("a second cost: %s", report.Of(again, nil).Headline)
	}
}

func TestProcessIsWeighedOnlyIfThatIsJudged(t *testing.T) {
	for m, want := range map[metric.Metric]int{metric.Retained: 24, metric.PeakRSS: 24, metric.Wall: 23} {
		r := fake.Request("")
		r.Gates.Metrics = []metric.Metric{m}
		r.Selection = catalog.Selection{Suite: catalog.Core, Process: r.JudgesProcess()}
		if spec, err := r.Select(t.Context(), nil); err != nil || len(spec.Workloads) != want {
			t.Errorf("%s: %d workloads, error %v", m, len(spec.Workloads), err)
		}
	}
}

func TestShardsShareTheErrorRateOfTheWhole(t *testing.T) {
	r, all := fake.Request(""), catalog.InSuite(catalog.All)
	r.Shard = &workload.Shard{Index: 2, Count: 4}
	if spec, err := r.Select(t.Context(), nil); err != nil || len(spec.Workloads) > len(all)/4+1 || spec.Cells != gate.RatioCells(all) {
		t.Errorf("%d workloads and %d cells, error %v", len(spec.Workloads), spec.Cells, err)
	}
}

func TestShardsGiveTheCellsOfOneRun(t *testing.T) {
	engine, request := fake.NewEngine(t), fake.Request("record|compile")
	base := engine.Commit("base")
	engine.Commit("compile_execute=1.5")
	whole := compare(t, engine, base, request)
	var files []string
	for _, index := range []int{3, 1, 4, 2} {
		request.Shard, request.Output.Path = &workload.Shard{Index: index, Count: 4}, filepath.Join(t.TempDir(), "shard.jsonl")
		compare(t, engine, base, request)
		files = append(files, request.Output.Path)
	}
	merged, err := audit.Open(files...)
	alike := func(a, b evidence.Cell) bool { return a.Name() == b.Name() && a.Status == b.Status }
	if err != nil || merged.Verdict != evidence.Regression || !slices.EqualFunc(merged.Cells, whole.Cells, alike) {
		t.Errorf("%v: %+v", err, merged)
	}
	if _, err := audit.Open(files[1]); err == nil || !strings.Contains(err.Error(), "shard 2/4 is missing") {
		t.Errorf("one shard alone: %v", err)
	}
}

func TestExpectedGainThatIsRefutedIsNoRegression(t *testing.T) {
	engine, request := fake.NewEngine(t), fake.Request("^userdata$")
	base := engine.Commit("base")
	engine.Commit("userdata=0.5")
	request.Gates.Expected = []evidence.Override{{Workload: "userdata", Metric: metric.Wall, Ceiling: 0.4}}
	if result := compare(t, engine, base, request); result.Verdict != evidence.Inconclusive || !result.Claims()[0].Refuted {
		t.Error(conclusion(result))
	}
}

func TestOnlyAReferenceThatHangsOutsideTheCoreSuiteIsSkipped(t *testing.T) {
	for _, c := range []struct {
		reference, candidate string
		verdict              evidence.Status
		skipped              int
	}{
		{"hangs:lang_op_loops", "hangs:lang_op_loops", evidence.Pass, 1},
		{"sound", "hangs:lang_op_loops", evidence.Error, 0},
		{"hangs:userdata", "sound", evidence.Error, 0},
	} {
		engine := fake.NewEngine(t)
		base := engine.Commit(c.reference)
		engine.Commit(c.candidate)
		if r := compare(t, engine, base, fake.Request("^(userdata|lang_op_loops)$")); r.Verdict != c.verdict || len(r.Policy.Skipped) != c.skipped {
			t.Errorf("%+v: %s", c, conclusion(r))
		}
	}
}
