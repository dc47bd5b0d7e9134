//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// This file has ordinary set-ups of Go and git.

const oneBenchmark = counted + "--bench New --benchtime 9x"

func TestGOROOTThatIsASymbolicLink(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "go")
	check(t, os.Symlink(strings.TrimSpace(execute(t, checkout, nil, "go", "env", "GOROOT").stdout), link))
	execute(t, newService(t).dir, []string{"GOROOT=" + link}, binary, strings.Fields(oneBenchmark)...).exits(0)
}

func TestCgoSettingsSavedByGoEnv(t *testing.T) {
	t.Parallel()
	needProgram(t, "cc")
	saved, _ := os.ReadFile(strings.TrimSpace(execute(t, checkout, nil, "go", "env", "GOENV").stdout))
	service := newService(t).add("c.go", "package service\n// static int one(void) { return ONE; }\nimport \"C\"\nvar One = C.one()\n")
	env := []string{"GOENV=" + script(t, "env", string(saved)+"\nCGO_CFLAGS=-DONE=1\n")}
	execute(t, service.dir, env, binary, strings.Fields(oneBenchmark)...).exits(0)
}

func TestHostThatAsksForALaterGo(t *testing.T) {
	t.Parallel()
	service := newService(t).edit("go.mod", "go 1.27", "go 1.99.0")
	execute(t, service.dir, []string{"GOTOOLCHAIN=local"}, binary, strings.Fields(oneBenchmark)...).
		refuses("example.com/service asks for Go 1.99.0", "GOTOOLCHAIN=auto")
}

func TestGitThatIsTooOld(t *testing.T) {
	t.Parallel()
	git, err := exec.LookPath("git")
	check(t, err)
	old := script(t, "git", "#!/bin/sh\ncase \"$*\" in *version) echo git version 2.25.1;; *--object-format*) exit 129;; *) exec '"+git+"' \"$@\";; esac\n")
	f := newFork(t)
	f.commit("base")
	execute(t, f.dir, []string{"PATH=" + filepath.Dir(old) + ":" + os.Getenv("PATH")}, binary, "compare", "--reference=.@main").
		refuses("this is git 2.25", "needs git 2.31")
}
