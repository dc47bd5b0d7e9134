//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// costlyWhenTagged allocates in every call from Lua to Go, but only under the tag costly.
func costlyWhenTagged(t *testing.T) fork {
	return newFork(t).inCallbacks("if costly { plantedBytes = make([]byte, 64) }").
		add("on.go", "//go:build costly\npackage lua\nconst costly = true\n").
		add("off.go", "//go:build !costly\npackage lua\nconst costly = false\n")
}

func TestBuildTags(t *testing.T) {
	t.Parallel()
	f := costlyWhenTagged(t)
	const line = "compare --causes=false" + quick
	f.run(line + "--reference .").exits(0).says("same source and settings")
	o := f.run(line + "--reference . --candidate-build tags=costly").exits(1).says("build tags=costly reference")
	if strings.Contains(o.stdout, "same source") {
		t.Error(o)
	}
	withFlags := func(flags, more string) result {
		return execute(t, f.dir, []string{"GOFLAGS=" + flags}, binary, strings.Fields(line+more)...)
	}
	withFlags("-mod=vendor -tags=costly", "").exits(1).says("v1.1.1 build tags=costly")
	withFlags("-tags=costly", "--reference . --build tags=").exits(0)
	withFlags("-race", "").refuses("GOFLAGS has -race", "--build")
}

func TestAnotherGoAndAProfile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	other := filepath.Join(dir, "other-go")
	check(t, os.Symlink(filepath.Join(strings.TrimSpace(execute(t, dir, nil, "go", "env", "GOROOT").stdout), "bin", "go"), other))
	embedbench(t, "compare --candidate v1.1.1"+quick+"--candidate-build go="+other).exits(0).says("build go=", "other-go reference")
	for setting, want := range map[string]string{
		"go=" + dir + "/absent": "must name a go executable", "pgo=absent.pgo": "must name a CPU profile", "tag=x": `did you mean "tags"`,
		"pgo=" + write(t, filepath.Join(dir, "broken.pgo"), "no profile"): "profile", "tags": "want KEY=VALUE",
	} {
		embedbench(t, "compare --candidate v1.1.1"+quick+"--candidate-build", setting).refuses(want)
	}
}

func TestSettingsOfOneSideDoNotQualify(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]string{"ldflags=-checklinkname=0": "-ldflags differs", "tags=extra": "the build tags"} {
		out := filepath.Join(t.TempDir(), "workers")
		embedbench(t, "build --layouts 1 --candidate v1.1.2 --candidate-build "+setting+" --out", out).exits(0)
		embedbench(t, "qualify"+brief+"--manifest", filepath.Join(out, "manifest.json")).refuses(want)
	}
}
