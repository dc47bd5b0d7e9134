//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
)

const (
	smoke = " -runs 1 -warmups 0 -scale 0.001 -max-cv 0 -max-cpu-ratio 0 -max-operation-wall-ratio 0 -max-bytes-ratio 0 " +
		"-max-allocs-ratio 0 -max-retained-ratio 0 "
	// brief is a real qualification with samples too short for its times to mean much.
	brief = " --scale 0.0001 --warmups 0 "
)

// claims are the flags of a qualification, by name.
type claims map[string]string

func (c claims) with(changes claims) claims {
	changed := maps.Clone(c)
	maps.Copy(changed, changes)
	return changed
}

// as names a binary, with its true digest, for one side.
func (c claims) as(t *testing.T, side, path string) claims {
	return c.with(claims{side: path, "expect-" + side + "-sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, path))))})
}

// qualify uses the spelling with single dashes and no command word.
func (c claims) qualify(t *testing.T, line string) result {
	t.Helper()
	var args []string
	for name, value := range c {
		args = append(args, "-"+name, value)
	}
	return embedbench(t, line, args...)
}

// byHand builds a worker from a copy of its source, against an engine's folder.
func byHand(t *testing.T, engine string, change func(source fork), env []string, flags ...string) string {
	source := fork{t, t.TempDir()}
	check(t, os.CopyFS(source.dir, os.DirFS(filepath.Join(checkout, "embedworkload"))))
	change(source)
	execute(t, source.dir, nil, "go", "mod", "edit", "-replace", upstream+"="+engine).exits(0)
	execute(t, source.dir, append([]string{"CGO_ENABLED=0"}, env...), "go",
		append([]string{"build", "-trimpath", "-buildvcs=false", "-o", "worker"}, flags...)...).exits(0)
	return source.path("worker")
}

func TestWaysToCheat(t *testing.T) {
	t.Parallel()
	f, out := newFork(t), filepath.Join(t.TempDir(), "the workers")
	old := f.commit("first")
	revision := f.add("change.go", "package lua\n").add(".gitignore", "ignored.go\n").commit("second")
	worktree, link := fork{t, filepath.Join(t.TempDir(), "work tree")}, filepath.Join(t.TempDir(), "link")
	f.git("worktree", "add", "--quiet", "--detach", worktree.dir, old)
	check(t, os.Symlink(f.dir, link))
	embedbench(t, "build --layouts 1 --out", out, "--candidate", link, "--reference", worktree.dir).exits(0)
	candidate, reference := filepath.Join(out, "candidate"), filepath.Join(out, "reference")
	honest := claims{
		"candidate-source": link, "expect-candidate-revision": revision, "reference-source": worktree.dir, "expect-reference-revision": old,
	}.as(t, "candidate", candidate).as(t, "reference", reference)

	path := filepath.Join(t.TempDir(), "evidence.jsonl")
	live := honest.qualify(t, brief+"-ceiling state_full:allocs=0.5 -format json -output "+path).exits(1).
		has(evidence.Regression, "state_full:allocs").has(evidence.Pass, "state_full:bytes")
	if again := embedbench(t, "report --format json", path).exits(1); again.stdout != live.stdout ||
		strings.Count(read(t, path), `"type":"sample"`) != 690 {
		t.Errorf("report differs from the run, or samples are missing: %s", again)
	}
	embedbench(t, "report --max-bytes-ratio 0.5", path).exits(1).says("Judged again", "state_full bytes")

	same := func(fork) {}
	hand := func(change func(fork), env []string, flags ...string) claims {
		return honest.as(t, "candidate", byHand(t, f.dir, change, env, flags...))
	}
	hand(same, nil).qualify(t, smoke).exits(0).says("content unbound", "its -ldflags are not in its build info and were not checked")
	for want, cheat := range map[string]claims{
		"the binary's SHA-256":           honest.with(claims{"expect-candidate-sha256": strings.Repeat("0", 64)}),
		"full 40 hexadecimal digits":     honest.with(claims{"expect-candidate-revision": revision[:12]}),
		"expected: " + old + " found:":   honest.with(claims{"expect-candidate-revision": old}),
		"the folder that replaces":       honest.with(claims{"candidate-source": worktree.dir, "expect-candidate-revision": old}),
		"(--reference-source)":           honest.with(claims{"reference-source": ""}),
		"(--expect-candidate-module)":    honest.with(claims{"expect-candidate-module": renamed}),
		"the side that the worker was":   honest.as(t, "candidate", reference).as(t, "reference", candidate),
		"the same binary twice":          honest.as(t, "reference", candidate),
		"found: gopherlua_reference":     hand(same, nil, "-tags=gopherlua_reference"),
		"expected: none found: extra":    hand(same, nil, "-tags=extra"),
		"the digest of the worker's":     hand(func(source fork) { source.edit("workloads/core_walk.go", "32, 4", "16, 4") }, nil),
		"setting DefaultGODEBUG differs": hand(func(source fork) { source.edit("go.mod", "default=go1.24", "default=go1.22") }, nil),
		"the build setting -gcflags":     hand(same, nil, "-gcflags=-l"),
		"the build setting GOFIPS140":    hand(same, []string{"GOFIPS140=latest"}),
		"found: " + upstream + " v1.1.2": honest.as(t, "candidate", released(t, "candidate")),
	} {
		cheat.qualify(t, brief).refuses(want)
	}
	honest.with(claims{"expect-candidate-sha256": "ab", "expect-reference-revision": revision}).qualify(t, brief).
		refuses("candidate: the binary's SHA-256", "reference: the source folder's revision")

	f.add("ignored.go", "package lua\n")
	honest.qualify(t, brief).refuses("a clean checkout", "ignored.go is compiled")
	f.remove("ignored.go").add("README.md", "edited")
	honest.qualify(t, brief).refuses("a clean checkout", "M README.md")
	moved := f.add("change.go", "package lua\n\nvar Changed bool\n").commit("third")
	honest.with(claims{"expect-candidate-revision": moved}).qualify(t, brief).refuses("the worker is stale")
}

func TestEveryLayoutIsVerifiedAndUsed(t *testing.T) {
	t.Parallel()
	workers, path := fork{t, t.TempDir()}, filepath.Join(t.TempDir(), "evidence.jsonl")
	check(t, os.CopyFS(workers.dir, os.DirFS(released(t, ""))))
	qualify := func() result {
		return embedbench(t, "qualify"+smoke+"--runs 4 --scale 0.01 --filter ^userdata$ --overwrite --output", path,
			"--manifest", workers.path("manifest.json"))
	}
	qualify().exits(0)
	run := evidenceOf(t, path)
	for i, name := range []string{"candidate", "candidate-layout-2", "candidate-layout-3", "candidate"} {
		sample := run.Series[0].Samples.Candidate[i]
		if want := fmt.Sprintf("%x", sha256.Sum256([]byte(read(t,
			workers.path(name))))); run.Layouts.Candidate[sample.Layout-1].SHA256 != want || sample.Ring != 8 {
			t.Errorf("round %d did not run %s in a ring of 8: %+v", i+1, name, sample)
		}
	}
	workers.add("reference-layout-3", read(t, workers.path("reference-layout-2")))
	qualify().refuses("the SHA-256 of", "reference-layout-3")
}

func TestSmokeRunNeedsNoToolsAndQualifiesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	args := append(strings.Fields(smoke), "-candidate", released(t, "candidate"), "-reference="+released(t, "reference"),
		"-output", "smoke.jsonl")
	execute(t, dir, []string{"PATH="}, binary, args...).exits(0).says("qualified nothing", "(unverified)")
	path := filepath.Join(dir, "smoke.jsonl")
	embedbench(t, "report --max-cpu-ratio 9", path).refuses("provenance was not verified")

	before := read(t, path)
	execute(t, dir, nil, binary, args...).refuses("--overwrite")
	execute(t, dir, nil, binary, append(args, "-overwrite", "-expect-candidate-sha256", "ab")...).refuses("SHA-256")
	if read(t, path) != before {
		t.Error("evidence was replaced before sampling started")
	}
	execute(t, dir, nil, binary, append(args, "-overwrite", "-filter", "userdata")...).exits(0)
	embedbench(t, "report", path).exits(0).says("1 workload,")
}

func TestBuildOfARefAndOfARenamedReference(t *testing.T) {
	t.Parallel()
	f, out := newFork(t).replaceAll(upstream, renamed), filepath.Join(t.TempDir(), "workers")
	f.commit("renamed")
	f.add("dirty.go", "package lua\n")
	defer f.untouched()()
	build := func(flags string) result {
		return embedbench(t, "build --layouts 2 --candidate v1.1.2 "+flags+" --out", out, "--reference", f.dir+"@main")
	}
	build("").exits(0)
	first := read(t, filepath.Join(out, "manifest.json"))
	build("").refuses("--overwrite")
	if build("--overwrite").exits(0); read(t, filepath.Join(out, "manifest.json")) != first {
		t.Error("the same inputs gave another manifest")
	}
	manifest := claims{"manifest": filepath.Join(out, "manifest.json")}
	manifest.qualify(t, smoke).refuses("--expect-reference-module")
	manifest.qualify(t, smoke+"-expect-reference-module "+renamed).exits(0)
	manifest.qualify(t, smoke+"-expect-reference-version v1.1.1 -expect-reference-module "+renamed).refuses("expected: the release v1.1.1")

	edited := write(t, filepath.Join(out, "reference-source", "mine.go"), "package lua\n")
	if build("--overwrite").refuses("has been changed"); read(t, edited) == "" {
		t.Error("the user's file is gone")
	}
}

func TestBuildIntoTheCheckout(t *testing.T) {
	t.Parallel()
	f := newFork(t)
	f.commit("upstream")
	execute(t, f.dir, nil, binary, "build", "--layouts=1", "--out", "workers").exits(0)
	execute(t, f.dir, nil, binary, strings.Fields(smoke+"-manifest workers/manifest.json")...).exits(0)
}
