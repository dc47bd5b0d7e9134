//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	modules "golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
)

const (
	renamed  = "github.com/mmcdole/badger-lua"
	usesHelp = "package lua\nimport \"example.com/helper\"\nvar Helped = helper.Answer()\n"
	helper   = "package helper\nimport _ \"embed\"\n//go:embed data/answer.txt\nvar text string\nfunc Answer() string { return text }\n"
)

func (f fork) withHelperIn(dir string) fork {
	return f.add("helped.go", usesHelp).add(dir+"/helper.go", helper).add(dir+"/data/answer.txt", "42").
		edit("go.mod", "go 1.23", "go 1.23\nrequire example.com/helper v1.0.0")
}

// withReplaceLines gives a fork a dependency in a folder of its own.
func (f fork) withReplaceLines() fork {
	return f.withHelperIn("local/helper").add("local/helper/go.mod", "module example.com/helper\n").
		edit("go.mod", "go 1.23", "go 1.23\nreplace example.com/helper => ./local/helper\nreplace example.com/gone => ../gone")
}

// Each shape returns the folder to name as the engine. Each takes seconds to compile, so it has several traits at once.
var shapes = map[string]func(f fork) fork{
	"renamed to v2, with replace lines and a future go line": func(f fork) fork {
		return f.withReplaceLines().replaceAll(upstream, "example.com/lua.x/v2").edit("go.mod", "go 1.23", "go 1.99.0\ntoolchain go1.99.1")
	},
	"renamed, with no go.mod": func(f fork) fork { return f.remove("go.mod", "go.sum").replaceAll(upstream, renamed) },
	"no go line, and an extra dependency": func(f fork) fork {
		return f.add("extra.go", "package lua\nimport \"github.com/dustin/go-humanize\"\nvar Extra = humanize.Comma(1)\n").
			edit("go.mod", "go 1.23", "require github.com/dustin/go-humanize v1.1.0")
	},
	"old go line, and a vendor folder": func(f fork) fork {
		return f.withHelperIn("vendor/example.com/helper").edit("go.mod", "go 1.23", "go 1.12").
			add("vendor/modules.txt", "# example.com/helper v1.0.0\n## explicit; go 1.20\nexample.com/helper\n")
	},
	"module in a repository": func(f fork) fork { return forkAt(f, f.remove(".").path("libs/lua")) },
	"package in a module": func(f fork) fork {
		f.remove(".").add("go.mod", "module example.com/game\ngo 1.23\n")
		return forkAt(f, f.path("internal/script/lua")).remove("go.mod", "go.sum").
			replaceAll(upstream, "example.com/game/internal/script/lua")
	},
	"copy dropped into a module": func(f fork) fork {
		f.remove(".").add("go.mod", "module example.com/game\ngo 1.23\n")
		return forkAt(f, f.path("third_party/lua")).remove("go.mod", "go.sum")
	},
}

func TestEngineShapes(t *testing.T) {
	t.Parallel()
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repository := newFork(t)
			engine := shape(repository)
			repository.commit("shape")
			defer repository.untouched()()
			embedbench(t, "compare"+quick+"--candidate", engine.dir, "--reference", engine.dir+"@main").exits(0)

			out := filepath.Join(t.TempDir(), "workers")
			embedbench(t, "build --layouts 1 --out", out, "--candidate", engine.dir).exits(0)
			embedbench(t, "qualify"+smoke+"--filter go_to_lua --manifest", filepath.Join(out, "manifest.json")).exits(0)
		})
	}
}

func TestHalfRenamedForkIsRefused(t *testing.T) {
	t.Parallel()
	embedbench(t, "compare --candidate", newFork(t).edit("go.mod", upstream, renamed).dir).refuses("another copy", "rename its imports")
	// This one imports its own parser, but the published pattern matcher.
	f := newFork(t).replaceAll(upstream, "example.com/fork").edit("stringlib.go", "example.com/fork", renamed)
	embedbench(t, "compare --candidate", f.dir).refuses(renamed+"/pm", "another copy")
	f = newFork(t).replaceAll(upstream, renamed).add("both.go", "package lua\nimport _ \""+upstream+"\"\n").
		edit("go.mod", "go 1.23", "go 1.23\nrequire "+upstream+" v1.1.2")
	embedbench(t, "compare"+quick+"--candidate", f.dir).refuses("a second engine is linked")
}

// publish adds a release to a folder that serves as a module proxy.
func (f fork) publish(path, version string, source fork) {
	var archive strings.Builder
	check(f, zip.CreateFromDir(&archive, modules.Version{Path: path, Version: version}, source.dir))
	listed, _ := os.ReadFile(f.path(path + "/@v/list"))
	stem := path + "/@v/" + version
	f.add(stem+".zip", archive.String()).add(stem+".mod", read(f, source.path("go.mod"))).
		add(stem+".info", `{"Version":"`+version+`"}`).add(path+"/@v/list", string(listed)+version+"\n")
}

func TestPublishedForkWithAFutureGoLineAndAVendorFolder(t *testing.T) {
	t.Parallel()
	proxy := fork{t, t.TempDir()}
	for version, text := range map[string]string{"v1.0.0": "func Answer() string { return \"\" }", "v1.1.0": "does not compile"} {
		source := fork{t, t.TempDir()}.add("go.mod", "module example.com/helper\n").add("helper.go", "package helper\n"+text)
		proxy.publish("example.com/helper", version, source)
	}
	f := newFork(t).withHelperIn("vendor/example.com/helper").edit("go.mod", "go 1.23", "go 1.99.0").
		add("vendor/modules.txt", "# example.com/helper v1.0.0\n## explicit\nexample.com/helper\n")
	proxy.publish("example.com/future", "v0.3.0", f)
	env := privateModules(t, "file://"+proxy.dir+",")
	execute(t, t.TempDir(), env, binary, strings.Fields("compare"+quick+"--candidate example.com/future@v0.3.0")...).exits(0)
	execute(t, t.TempDir(), env, binary, strings.Fields("build --out workers --candidate example.com/future@v0.3.0")...).
		refuses("asks for Go 1.99.0", "clone the release")
}

// In a hook of a linked worktree, git points every git command at the user's repository.
func TestFetchingInAGitHookLeavesTheRepositoryAlone(t *testing.T) {
	t.Parallel()
	const path = "github.com/example/hooked-lua"
	published, user, worktree := newFork(t), fork{t, t.TempDir()}, filepath.Join(t.TempDir(), "linked")
	published.commit("release")
	published.git("tag", "v0.3.0")
	user.commit("first")
	user.git("worktree", "add", "--quiet", "--detach", worktree)
	defer user.untouched()()
	env := append(privateModules(t, ""), "GIT_DIR="+user.path(".git/worktrees/linked"), "GONOPROXY="+path, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+published.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+path)
	execute(t, worktree, env, binary, strings.Fields("compare"+quick+"--candidate "+path+"@v0.3.0")...).exits(0)
}

func TestLinkErrorIsNotAChangedAPI(t *testing.T) {
	t.Parallel()
	f := newFork(t).add("linked.go",
		"package lua\nimport _ \"unsafe\"\n//go:linkname gomaxprocs runtime.gomaxprocs\nvar gomaxprocs int32\n"+
			"//go:linkname gcount runtime.gcount\nfunc gcount(bool) int32\nvar Count = gcount(false) + gomaxprocs\n").add("empty.s", "")
	if o := embedbench(t, "compare --candidate", f.dir).refuses("does not link", "go:linkname", "invalid reference to runtime.",
		"--build ldflags=-checklinkname=0"); strings.Contains(o.stderr, "public API") {
		t.Error(o)
	}
	embedbench(t, "compare --build ldflags=-checklinkname=0"+quick+"--candidate", f.dir).exits(0)
}

func TestPublishedForks(t *testing.T) {
	t.Parallel()
	proxy := fork{t, t.TempDir()}
	env := privateModules(t, "file://"+proxy.dir+",")
	for path, f := range map[string]fork{"example.com/kept": newFork(t), renamed: newFork(t).replaceAll(upstream, renamed)} {
		proxy.publish(path, "v0.3.0", f.allocatingCallbacks())
		run := func(line string) result { return execute(t, f.dir, env, binary, strings.Fields(line)...) }
		run("compare" + quick + "--candidate " + path + "@v0.3.0").exits(1).says("candidate " + path + " v0.3.0")
		run("build --layouts 1 --overwrite --out workers --candidate " + path + "@latest").exits(0)
		run("qualify" + smoke + "--manifest workers/manifest.json --expect-candidate-module " + path).exits(0)
	}
}

func TestWorkingTreeAgainstItsBranch(t *testing.T) {
	t.Parallel()
	f := newFork(t)
	first := f.commit("upstream")
	f.git("tag", "--annotate", "--message=release", "v1@first")
	f.add("notes.txt", "stashed").git("stash", "--include-untracked")
	f.allocatingCallbacks().git("add", "vm.go")
	defer f.untouched()()
	for _, ref := range []string{"main", "v1@first", first[:8]} {
		execute(t, f.dir, nil, binary, strings.Fields("compare"+quick+"--reference .@"+ref)...).exits(1).
			says("uncommitted changes", first[:12], "h1:")
	}
	embedbench(t, "compare --candidate", f.dir+"@mian").refuses(`no branch, tag or commit "mian"`)
}

func TestShallowCloneSaysHowToFetch(t *testing.T) {
	t.Parallel()
	f, clone := newFork(t), filepath.Join(t.TempDir(), "clone")
	base := f.commit("base")
	f.commit("change")
	f.git("clone", "--quiet", "--depth=1", "file://"+f.dir, clone)
	embedbench(t, "compare --candidate", clone, "--reference", clone+"@"+base).
		refuses("shallow clone", "git fetch --unshallow", "fetch-depth: 0")
	embedbench(t, "compare"+quick+"--candidate", clone+"@HEAD").exits(0)
}

// await polls until a file has some text.
func await(t *testing.T, path string) {
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if text, _ := os.ReadFile(path); len(text) > 0 {
			return
		}
	}
	t.Fatalf("%s was never written", path)
}

func TestEditDuringARunChangesNothing(t *testing.T) {
	t.Parallel()
	f, path := newFork(t).add("uncached.go", "package lua\n"), filepath.Join(t.TempDir(), "evidence.jsonl")
	_, wait := start(t, f.dir, nil, binary, "compare", "--filter=^lua_to_go$", "--pairs=15", "--metrics=wall,allocs",
		"--max-operation-wall-ratio=1000", "--format=json", "--output", path)
	await(t, path) // The rounds' layouts are linked after this.
	f.allocatingCallbacks()
	if c := wait().exits(0).cell("lua_to_go:allocs"); c.Distributions.Candidate.Max > 1.01**c.Reference {
		t.Errorf("some samples ran the edited engine: %+v", c)
	}
}

func TestOlderAPI(t *testing.T) {
	t.Parallel()
	old := newFork(t).replaceAll("SetContext", "setContext", "NewFunctionFromProto", "fromProto", "MinimizeStackMemory", "minimize").dir
	const line = "compare --metrics allocs --format json --filter ^(context_call|shared_proto|go_to_lua)$ "
	o := embedbench(t, line+"--profile default,growable --candidate v1.1.2 --reference", old).exits(0).
		has(evidence.Pass, "go_to_lua:allocs")
	if v := decode[verdict](o); len(v.Skipped) != 5 || len(v.Cells) != 5 {
		t.Errorf("skipped %+v with %d cells", v.Skipped, len(v.Cells))
	}
	embedbench(t, line+"--candidate", old).refuses("the candidate has no LState.SetContext", "context_call")
	embedbench(t, "compare --filter context_ --candidate v1.1.2 --reference", old).refuses("every selected workload would be skipped")
	out := filepath.Join(t.TempDir(), "workers")
	embedbench(t, "build --layouts 1 --out", out, "--candidate", old).exits(0)
	embedbench(t, "qualify"+smoke+"--candidate", out+"/candidate", "--reference", out+"/reference").exits(0).says("23 workloads")
}

func TestChangedAPI(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string][2]string{
		"LNumber": {"LNumber", "type LNumber struct{ Value float64 }"},
		"LValue":  {"LValue", "type LValue struct{ Kind int }"},
	} {
		f := newFork(t).replaceAll(edit[0], "inner"+edit[0]).add("changed.go", "package lua\n"+edit[1])
		if o := embedbench(t, "compare --candidate", f.dir).refuses("public API", name+" must be"); strings.Count(o.stderr, "\n") > 10 {
			t.Errorf("a page of output: %s", o)
		}
	}
}

// The worker's own tests cover v1.1.2.
func TestEveryWorkloadOnTheEarlierReleases(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "workers")
	embedbench(t, "build --layouts 1 --candidate "+upstream+"@v1.1.0 --out", out).exits(0)
	embedbench(t, "qualify"+smoke+"--suite all --manifest", filepath.Join(out, "manifest.json")).exits(0).
		says(fmt.Sprint(len(catalog.InSuite(catalog.Core, catalog.Host, catalog.Language)), " workloads"))
	embedbench(t, "qualify"+smoke+"--suite core,server --manifest", filepath.Join(out, "manifest.json")).refuses("cannot run the server suite")
}

// privateModules are settings for a module cache that keeps made-up versions out of
// the real one. It is filled from the given proxies first, and then from the real one.
func privateModules(t *testing.T, proxies string) []string {
	cache := t.TempDir()
	setting := func(name string) string { return strings.TrimSpace(execute(t, cache, nil, "go", "env", name).stdout) }
	env := []string{"GOMODCACHE=" + cache + "/modules", "GOSUMDB=off", "GOPROXY=" + proxies + "file://" +
		setting("GOMODCACHE") + "/cache/download," + setting("GOPROXY")}
	t.Cleanup(func() { execute(t, cache, env, "go", "clean", "-modcache").exits(0) })
	return env
}
