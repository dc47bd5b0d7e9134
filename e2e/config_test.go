//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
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
