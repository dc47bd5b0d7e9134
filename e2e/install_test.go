//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const module = "github.com/embedbench/embedbench"

// cloneOfCheckout is a new repository with the checkout's files as they are now.
func cloneOfCheckout(t *testing.T) fork {
	clone := fork{t, filepath.Join(t.TempDir(), "embedbench")}
	for name := range strings.SplitSeq(fork{t, checkout}.git("ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		if text, err := os.ReadFile(filepath.Join(checkout, name)); err == nil {
			clone.add(name, string(text))
		}
	}
	clone.commit("release")
	clone.git("tag", "v0.1.0")
	return clone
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

func doesTheMainJob(t *testing.T, installed string) {
	execute(t, t.TempDir(), nil, installed, "--version").exits(0).says("v0.1.0")
	execute(t, t.TempDir(), []string{"EMBEDBENCH_CACHE=" + t.TempDir()}, installed, strings.Fields("compare --candidate v1.1.2"+quick)...).
		exits(0).says("PASS")
}

func TestGoInstallThroughAGitURL(t *testing.T) {
	t.Parallel()
	clone, bin := cloneOfCheckout(t), t.TempDir()
	execute(t, bin, append(privateModules(t, ""),
		"GOBIN="+bin, "GOFLAGS=-trimpath", "GONOPROXY="+module, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+clone.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
	), "go", "install", module+"/cmd/embedbench@v0.1.0").exits(0)
	clone.remove(".")
	doesTheMainJob(t, filepath.Join(bin, "embedbench"))
}

func TestArchives(t *testing.T) {
	t.Parallel()
	clone, dist := cloneOfCheckout(t), t.TempDir()
	execute(t, dist, nil, clone.path("scripts/package.sh"), dist).exits(0)
	clone.remove(".")
	for _, platform := range []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"} {
		name := "embedbench_v0.1.0_" + platform + ".tar.gz"
		if want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, filepath.Join(dist, name)))),
			name); !strings.Contains(read(t, filepath.Join(dist, "SHA256SUMS")), want) {
			t.Errorf("SHA256SUMS lacks %s", want)
		}
	}
	execute(t, dist, nil, "tar", "-xzf", fmt.Sprintf("embedbench_v0.1.0_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)).exits(0)
	doesTheMainJob(t, filepath.Join(dist, "embedbench"))
}

// actionSteps are the shell steps of the composite action, by ID.
func actionSteps(t *testing.T) map[string]string {
	var action struct {
		Runs struct{ Steps []struct{ ID, Run string } }
	}
	check(t, yaml.Unmarshal([]byte(read(t, filepath.Join(checkout, "action.yml"))), &action))
	steps := map[string]string{}
	for _, s := range action.Runs.Steps {
		if strings.Contains(s.Run, "${{") {
			t.Errorf("an input is pasted into a shell script: %s", s.Run)
		}
		steps[s.ID] = s.Run
	}
	return steps
}

// TestAction runs the composite action's own steps as a runner would.
func TestAction(t *testing.T) {
	t.Parallel()
	steps, f := actionSteps(t), newFork(t)
	base := f.commit("base")
	f.git("switch", "--quiet", "--create", "change")
	head := f.allocatingCallbacks().commit("the pull request")
	f.git("switch", "--quiet", "main")
	later := f.add("later.txt", "main moved on").commit("later")
	f.git("switch", "--quiet", "change")
	shallow := filepath.Join(t.TempDir(), "shallow")
	f.git("clone", "--quiet", "--depth=1", "file://"+f.dir, shallow)
	run := func(dir string, event ...string) (o result, summary string) {
		temporary := t.TempDir()
		env := append([]string{
			"PATH=" + shared + ":" + os.Getenv("PATH"), "ENGINE=.", "BASE=main", "ARGS=--metrics allocs\n--filter ^lua_to_go$|x$(false)*\n",
			"EVIDENCE=" + temporary + "/evidence.jsonl", "GITHUB_STEP_SUMMARY=" + temporary + "/summary",
			"GITHUB_OUTPUT=" + temporary + "/output", "GITHUB_ACTION_PATH=" + checkout,
		}, event...)
		if o = execute(t, dir, env, "bash", "-e", "-o", "pipefail", "-c", steps["reference"]); o.code == 0 {
			commit := strings.TrimPrefix(strings.Fields(read(t, temporary+"/output"))[0], "commit=")
			o = execute(t, dir, append(env, "REFERENCE="+commit), "bash", "-e", "-o", "pipefail", "-c", steps["compare"])
		}
		return o, read(t, temporary+"/summary")
	}
	if o, summary := run(f.dir); !strings.Contains(summary, "REGRESSION") {
		t.Errorf("summary: %s\n%s", summary, o)
	} else {
		o.exits(1).says("at " + base[:12])
	}
	if o, summary := run(shallow); !strings.Contains(summary, "fetch-depth: 0") || o.code != 2 {
		t.Errorf("summary: %s\n%s", summary, o)
	}

	// GitHub's merge commit has the base branch as it is now, and the event as it was.
	f.git("switch", "--quiet", "--detach", "main")
	f.git("merge", "--quiet", "--no-ff", "--message=merge", "change")
	o, _ := run(f.dir, "BASE="+base, "PULL_REQUEST_BASE="+base, "PULL_REQUEST_HEAD="+head)
	o.exits(1).says("at " + later[:12])
}
