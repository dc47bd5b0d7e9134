//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
)

const teamSettings = "reference: .@main\nfilter: ^lua_to_go$\nmetrics: [allocs]\ncauses: no\n"

const acceptsAllocations = `accept:
  - workload: lua_to_go
    metric: allocs
    ratio: 2
    reason: Callbacks now <b>copy</b> their arguments.
`

func TestAcceptedCostFromPullRequestToBaseline(t *testing.T) {
	t.Parallel()
	f, path := newFork(t).add("embedbench.yaml", teamSettings), filepath.Join(t.TempDir(), "evidence.jsonl")
	f.commit("base")
	f.allocatingCallbacks().run("compare").exits(1).says("settings embedbench.yaml")
	f.add("embedbench.yaml", teamSettings+acceptsAllocations).run("compare --output", path).exits(0).
		says("1 accepted cost", "in force", "the gates differ from the reference's", "accept lua_to_go:allocs not set 2: Callbacks")
	for _, format := range []string{"text", "json", "markdown", "html", "benchfmt"} {
		embedbench(t, "report --format", format, path).exits(0).says("Callbacks now", "embedbench.yaml")
	}
	f.run("compare --ceiling lua_to_go:allocs=1.2").exits(1).says("exceeded")
	f.run("compare --filter ^api_dense$").exits(0).says("not judged")
	f.run("compare --candidate .@main").exits(0).says("no longer needed")

	// Once it is merged, the entry lets no second cost in. Against a release it stands.
	f.commit("the accepted cost")
	f.run("compare --reference v1.1.2").exits(0).says("in force")
	f.inCallbacks("plantedTiny = new(uint64)")
	if o := f.run("compare").exits(1).says("lapsed"); strings.Contains(o.stdout, "differ") {
		t.Errorf("the settings are the same: %s", o)
	}
	// Removing the file is a change of the gates too.
	f.remove("embedbench.yaml").run("compare --reference .@main --causes=false" + quick).exits(1).says("filter ^lua_to_go$ not set")
}

func TestEntriesLapseInAnotherCheckout(t *testing.T) {
	t.Parallel()
	checkoutOf := func() fork {
		top := fork{t, t.TempDir()}.add("embedbench.yaml", teamSettings+acceptsAllocations)
		forkAt(t, top.path("engine"))
		top.commit("base")
		return top
	}
	ours, theirs := checkoutOf(), checkoutOf()
	ours.run("compare --candidate engine --reference", theirs.path("engine")).exits(0).says("lapsed")
	// Two engines in one repository share its file, which says nothing of either.
	forkAt(t, ours.path("old"))
	ours.run("compare --candidate engine --reference old").exits(0).says("no longer needed")
}

func TestAcceptedLeak(t *testing.T) {
	t.Parallel()
	entry := "{workload: coroutine_context, metric: leaked_objects, reason: Known., ratio: "
	line := "compare --candidate v1.1.0 --filter coroutine_context --metrics leaked_objects --causes=false --config"
	embedbench(t, line, script(t, "a.yaml", "accept: ["+entry+"2.5}]")).exits(0).says("+2.50 in force Known.")
	embedbench(t, line, script(t, "a.yaml", "accept: ["+entry+"1.5}]")).exits(1).says("exceeded")
}

func TestSettingsPathsAreRelativeToTheFile(t *testing.T) {
	t.Parallel()
	f := fork{t, t.TempDir()}.add("ci/rules/price.lua", "function price(order) return order.count * rate.tea end").
		add("ci/rules/plain.lua", "return 1").add("ci/order.json", `{"count": 2}`).add("ci/rate.yaml", "tea: 3").
		add("ci/perf.yaml", "\ufeffcandidate: v1.1.2\r\nmetrics: allocs\r\nleaks: Off\r\ncontext: true\r\nruns: 20\r\noutput: run.jsonl\r\n"+
			"ceiling: {\"state_full:bytes\": 1.5}\r\nscripts:\r\n  - file: rules/price.lua\r\n    call: price\r\n    arg: order.json\r\n"+
			"    global: {rate: rate.yaml}\r\n  - file: rules/plain.lua\r\n    context: false\r\n")
	f.run("compare --config ci/perf.yaml --format json").exits(0).has(evidence.Pass, "price:allocs", "plain:allocs")
	if w := evidenceOf(t, f.path("ci/run.jsonl")).Policy.Workloads; !w[0].Hosting.Context || w[1].Hosting.Context {
		t.Errorf("%+v", w)
	}
	f.run("compare --config ci/perf.yaml --filter plain --overwrite").exits(0).says("does not judge: state_full:bytes")
	f.add("ci/perf.yaml", read(t, f.path("ci/perf.yaml"))+"expect: prise:allocs=0.5\r\n")
	f.run("compare --config ci/perf.yaml --overwrite").refuses(`did you mean "price"`)
	f.run("list --config ci/perf.yaml --script ci/rules/plain.lua").exits(0).says("1 workload")
}

func TestWrongSettingsAreRefused(t *testing.T) {
	t.Parallel()
	entry := func(fields string) string { return "\naccept:\n  - {" + fields + "}" }
	for text, want := range map[string]string{
		"seed: 2\nmax-byte-ratio: 2":  `line 2: unknown key "max-byte-ratio"; did you mean "max-bytes-ratio"?`,
		"Filter: x":                   `did you mean "filter"?`,
		"filter: [a, b]":              "line 1: filter takes one value",
		"filter:":                     "line 1: filter needs a plain value",
		"seed: 1\nseed: 2":            "duplicate of line 1",
		"max-cpu-ratio: 1,2":          "line 1: invalid argument",
		"leaks: maybe":                "want true or false",
		"ceiling: state_ful:bytes=2":  `did you mean "state_full"`,
		"expect: userdata:alloc=0.5":  `did you mean "allocs"`,
		"scripts:\n  - path: a.lua":   `line 2: unknown key "path"`,
		"accept:\n\t- workload: none": "indent it with spaces",
		entry("workload: userdata, metric: wall, ratio: 2"):                   `line 3: an accept entry lacks the key "reason"`,
		entry("workload: userdata, metric: wall, ratio: 2, reason: ' '"):      "the reason is empty",
		entry("workload: userdata, metric: wall, ratio: .nan, reason: x"):     "is no ratio",
		entry("workload: userdata, metric: retained, ratio: 2, reason: x"):    "unknown metric of userdata",
		entry("workload: userdate, metric: wall, ratio: 2, reason: x"):        `line 3: unknown workload "userdate"`,
		entry("workload: compile_execute, metric: wall, ratio: 2, reason: x"): "compile_execute:wall is locked",
	} {
		fork{t, t.TempDir()}.add("embedbench.yaml", text).run("compare --candidate v1.1.2").refuses(want)
	}
	fork{t, t.TempDir()}.add("embedbench.yml", "seed: 2").run("list").refuses("rename it to embedbench.yaml")
	fork{t, t.TempDir()}.add("embedbench.yaml", "nonsense").run("list --config /dev/null").exits(0)
}

func TestGains(t *testing.T) {
	t.Parallel()
	slow := newFork(t).allocatingCallbacks().dir
	compare := func(flags string) result {
		return embedbench(t, "compare --candidate v1.1.2"+quick+flags+" --reference", slow)
	}
	compare("--expect lua_to_go:allocs=0.6").exits(0).says("1 expected gain shown", "better: lua_to_go:bytes -6")
	if o := compare("--expect lua_to_go:allocs=0.4").exits(3).says("not shown: refuted"); strings.Contains(strings.ToLower(o.stdout), "regression") {
		t.Errorf("%s", o)
	}
	compare("--expect lua_to_go:wall=0.9").refuses("--metrics leave wall out")
	compare("--precision 0.5").refuses("0.01% to 50%")
	embedbench(t, "explain lua_to_go --cpu-time 50ms --candidate v1.1.2 --reference", slow).exits(0).
		says("Savings in allocations per unit", "lua.callGFunction", "the largest saving is")
}
