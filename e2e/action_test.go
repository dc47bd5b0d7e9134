//go:build unix && release

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"
)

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
	var outputs string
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
			outputs = read(t, temporary+"/output")
		}
		return o, read(t, temporary+"/summary")
	}
	if o, summary := run(f.dir); !strings.Contains(summary, "REGRESSION") {
		t.Errorf("summary: %s\n%s", summary, o)
	} else {
		o.exits(1).says("at " + base[:12])
		_, markdown, _ := strings.Cut(outputs, "verdict=regression\nmarkdown=")
		if read(t, strings.Split(markdown, "\n")[0]) != summary {
			t.Errorf("outputs: %s", outputs)
		}
	}
	if o, summary := run(f.dir, "HISTORY=true", "EMBEDBENCH_CACHE="+shared); !strings.Contains(summary, "1 step") || o.code != 1 {
		t.Errorf("summary: %s\n%s", summary, o)
	}
	if o, summary := run(f.dir, "ARGS=--nonsense"); !strings.Contains(summary, "could not compare") || !strings.Contains(outputs, "verdict=error") {
		t.Errorf("summary: %s\n%s", summary, o)
	}
	if o, summary := run(shallow); !strings.Contains(summary, "fetch-depth: 0") || o.code != 2 {
		t.Errorf("summary: %s\n%s", summary, o)
	}

	// pull_request_target checks out the base branch.
	f.git("switch", "--quiet", "main")
	for _, event := range [][]string{{"BASE=" + base, "PULL_REQUEST_BASE=" + base}, {"BASE=main", "PULL_REQUEST_BASE=" + later}} {
		o, _ := run(f.dir, append(event, "PULL_REQUEST_HEAD="+head)...)
		o.refuses("pull_request_target")
	}

	// GitHub's merge commit has the base branch as it is now, and the event as it was.
	f.git("switch", "--quiet", "--detach", "main")
	f.git("merge", "--quiet", "--no-ff", "--message=merge", "change")
	o, _ := run(f.dir, "BASE="+base, "PULL_REQUEST_BASE="+base, "PULL_REQUEST_HEAD="+head)
	o.exits(1).says("at " + later[:12])
}

func TestWorkflowsServeAnyCopyAndAnyGo(t *testing.T) {
	t.Parallel()
	action := read(t, filepath.Join(checkout, "action.yml"))
	if strings.Count(action, "GOTOOLCHAIN: auto") != strings.Count(action, "GOCACHE: ") {
		t.Error("a step that runs Go keeps the GOTOOLCHAIN=local of setup-go")
	}
	f := fork{t, t.TempDir()}
	f.commit("base")
	cacheKey := func(args string) string {
		outputs := filepath.Join(t.TempDir(), "outputs")
		env := []string{"ENGINE=.", "BASE=main", "ARGS=" + args, "GITHUB_OUTPUT=" + outputs, "GITHUB_ACTION_PATH=" + checkout}
		execute(t, f.dir, env, "bash", "-e", "-o", "pipefail", "-c", actionSteps(t)["reference"]).exits(0)
		key := regexp.MustCompile(`(?m)^ +key: embedbench-.*`).FindString(action)
		for line := range strings.Lines(read(t, outputs)) {
			name, value, _ := strings.Cut(line, "=")
			key = strings.ReplaceAll(key, "steps.reference.outputs."+name, value)
		}
		return key
	}
	if cacheKey("--shard 1/2") == cacheKey("--shard 2/2") {
		t.Error("jobs with other args share a cache key, so only one of them is ever saved")
	}
	examples, _ := filepath.Glob(filepath.Join(checkout, "examples", "*.yml"))
	for _, path := range examples {
		if strings.Contains(read(t, path), module) {
			t.Errorf("%s installs by module path, which a copy under another name does not have", path)
		}
	}
}

func TestActionOnAService(t *testing.T) {
	t.Parallel()
	repository, temporary := fork{t, t.TempDir()}, t.TempDir()
	check(t, os.Rename(newService(t).add("embedbench.yaml", "package: ./...\nbench: Total/lines=1$\nmetrics: allocs\n").dir, repository.path("api")))
	execute(t, repository.dir, []string{
		"PATH=" + shared + ":" + os.Getenv("PATH"), "HOST=api", "REFERENCE=" + repository.commit("base"), "ARGS=--skip-tests",
		"EVIDENCE=" + temporary + "/evidence.jsonl", "GITHUB_STEP_SUMMARY=" + temporary + "/summary", "GITHUB_OUTPUT=" + temporary + "/output",
	}, "bash", "-e", "-o", "pipefail", "-c", actionSteps(t)["compare"]).exits(0).says("settings api/embedbench.yaml", "BenchmarkTotal/lines=1 ")
}

// A comment is one on a pull request, as GitHub's API has it.
type comment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	User struct {
		Type string `json:"type"`
	} `json:"user"`
}

// A gitHub stands in for the API of one pull request's comments. It lists one comment on each page.
type gitHub struct {
	sync.Mutex
	comments []comment
}

func (g *gitHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.Lock()
	defer g.Unlock()
	const issues = "/repos/you/lua/issues/"
	var sent comment
	_ = json.NewDecoder(r.Body).Decode(&sent)
	id, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, issues+"comments/"))
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	w.Header().Set("Content-Type", "application/json")
	switch request := r.Method + " " + r.URL.Path; {
	case request == "GET "+issues+"7/comments":
		if page+1 < len(g.comments) {
			w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, page+1))
		}
		_ = json.NewEncoder(w).Encode(g.comments[page : page+1])
	case r.URL.Path == "/user" || !strings.HasSuffix(r.Header.Get("Authorization"), " writer"):
		http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
	case request == "POST "+issues+"7/comments":
		sent.ID, sent.User.Type = len(g.comments), "Bot"
		g.comments = append(g.comments, sent)
	case r.Method == http.MethodPatch:
		g.comments[id].Body = sent.Body
	default:
		http.NotFound(w, r)
	}
}

func TestActionKeepsOneComment(t *testing.T) {
	t.Parallel()
	needProgram(t, "gh")
	const marker = "<!-- embedbench job -->"
	api, dir := &gitHub{comments: []comment{{Body: marker + " pasted by a person"}}}, t.TempDir()
	server := httptest.NewServer(api)
	defer server.Close()
	post := func(token, report string) result {
		if report != "" {
			report = write(t, filepath.Join(dir, "report.md"), report)
		}
		return execute(t, dir, []string{
			"GH_TOKEN=" + token, "GH_ENTERPRISE_TOKEN=" + token, "GH_CONFIG_DIR=" + dir, "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false",
			"GITHUB_API_URL=" + server.URL, "GITHUB_REPOSITORY=you/lua", "PULL_REQUEST=7", "MARKER=" + marker,
			"MARKDOWN=" + report, "RUNNER_TEMP=" + dir,
		}, "bash", "-e", "-o", "pipefail", "-c", actionSteps(t)["comment"]).exits(0)
	}
	post("writer", strings.Repeat("a long line\n", 10_000))
	if len(api.comments) != 2 || len(api.comments[1].Body) > 65536 {
		t.Fatalf("%d comments", len(api.comments))
	}
	post("writer", "## PASS $(false)\n<details>folded\n")
	post("a fork's", "## REGRESSION\n").says("could not comment")
	if len(api.comments) != 2 || api.comments[1].Body != marker+"\n## PASS $(false)\n" || !strings.Contains(api.comments[0].Body, "pasted") {
		t.Errorf("%+v", api.comments)
	}
	if post("writer", ""); !strings.Contains(api.comments[1].Body, "could not compare") {
		t.Errorf("a run without a report leaves %+v", api.comments)
	}
}
