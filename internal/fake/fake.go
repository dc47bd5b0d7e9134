// Package fake has made-up engines and workers, for the tests of whole commands. Nothing is compiled and no worker is
// started, so a comparison takes milliseconds and its ratios are exactly known. The product does not import it.
package fake

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/system"
	"github.com/embedbench/embedbench/internal/worker"
)

// An Engine is a git repository with just enough source to be accepted as GopherLua.
type Engine struct {
	t   *testing.T
	Dir string
}

// NewEngine creates an Engine that has no commits yet.
func NewEngine(t *testing.T) Engine {
	e := Engine{t, t.TempDir()}
	e.Git("init", "--quiet", "--initial-branch=main")
	e.Write("state.go", "package lua\n\ntype LState struct{}\n\nfunc NewState() *LState { return nil }\n")
	return e
}

// Git runs git in the repository, and returns what it prints.
func (e Engine) Git(args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = e.Dir, append(system.ToolEnvironment(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil {
		e.t.Fatalf("git %s: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write saves a file in the working tree.
func (e Engine) Write(name, text string) {
	if err := os.WriteFile(filepath.Join(e.Dir, name), []byte(text), 0o600); err != nil {
		e.t.Fatal(err)
	}
}

// Commit commits an engine with some traits, and returns the commit's name. The traits are words:
//
//	lua_to_go=1.2        this workload takes 1.2 times as long
//	late:lua_to_go=1.2   the same, but only in long samples
//	noise=0.1            times are that share higher or lower, by layout
//	leaks:lua_to_go=2    each unit of this workload keeps two objects
//	crashes:lua_to_go    this workload fails
//	hangs:lua_to_go      this workload runs into any time limit
//	broken               the engine does not build
//
// Any other word only changes the code.
func (e Engine) Commit(traits string) string {
	e.Write("traits.go", fmt.Sprintf("package lua\n\nfunc traits() string { return %q }\n", " "+traits+" "))
	e.Git("add", "--all")
	e.Git("commit", "--quiet", "--allow-empty", "--message", "with "+traits)
	return e.Git("rev-parse", "HEAD")
}

// Request asks for the wall times of the workloads that match a filter, under the default ceilings.
func Request(filter string) experiment.Request {
	r := experiment.Request{Builder: builder{}, Selection: catalog.Selection{Filter: filter}, File: &config.File{Path: config.Name}}
	r.Seed, r.Gates, r.MaxTime = 1, gate.Defaults(metric.Ratios()), 50*time.Millisecond
	r.Gates.Metrics = []metric.Metric{metric.Wall}
	return r
}

// Lab opens an experiment.Lab with fake worker processes. It is closed when the test ends.
func Lab(t *testing.T) *experiment.Lab {
	lab, err := experiment.Open(experiment.Settings{Limits: worker.Limits{Procs: 1, Timeout: time.Minute}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(lab.Close)
	lab.Sampler.Processes, lab.Sampler.Host.CPUClockStep = processes{}, 0
	return lab
}
