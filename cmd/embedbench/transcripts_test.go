//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"embedbench": main}) }

// TestTranscripts runs the files in testdata, on released engines. They add two commands to those of testscript:
//
//	exits CODE ARGS...   runs embedbench, which must exit with that code
//	says TEXT...         finds each text in what that printed, whatever the spaces and line breaks
func TestTranscripts(t *testing.T) {
	clone, _ := filepath.Abs("../..")
	env := []string{"CLONE=" + clone, "KEPT=" + clone + "/e2e/testdata", "EMBEDBENCH_CACHE=" + t.TempDir()}
	// A transcript has no home folder, so it is told where Go keeps its caches and gets its modules.
	settings, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOPROXY", "GONOSUMDB", "GOSUMDB").Output()
	if err != nil {
		t.Fatal(err)
	}
	for i, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GONOSUMDB", "GOSUMDB"} {
		env = append(env, name+"="+strings.Split(string(settings), "\n")[i])
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "says": says},
		Setup: func(e *testscript.Env) error {
			e.Vars = slices.Concat(os.Environ(), e.Vars, env, []string{"GITHUB_STEP_SUMMARY="})
			return nil
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("embedbench", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

func says(ts *testscript.TestScript, negated bool, parts []string) {
	text := strings.Join(strings.Fields(ts.ReadFile("stdout")+" "+ts.ReadFile("stderr")), " ")
	for _, part := range parts {
		if strings.Contains(text, part) == negated {
			ts.Fatalf("found %q: %t", part, negated)
		}
	}
}
