package bisect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/bisect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/fake"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/render"
	"github.com/embedbench/embedbench/internal/report"
)

// search bisects a commit for each set of traits, from the first to the last. Its report names commits by their numbers.
func search(t *testing.T, traits ...string) (found *outcome.Bisection, text string, err error) {
	engine, request := fake.NewEngine(t), fake.Request("")
	request.Selection.Only = "lua_to_go"
	var commits, numbers []string
	for i, words := range traits {
		commit := engine.Commit(words)
		commits, numbers = append(commits, commit), append(numbers, commit, fmt.Sprint("#", i), commit[:12], fmt.Sprint("#", i))
	}
	if found, err = bisect.Run(t.Context(), fake.Lab(t), request, bisect.Options{Repo: engine.Dir, Good: commits[0], Bad: "main"}); err != nil {
		return nil, "", err
	}
	var out strings.Builder
	err = render.Write(&out, report.OfBisection(found), render.Text, false)
	return found, strings.Join(strings.Fields(strings.NewReplacer(numbers...).Replace(out.String())), " "), err
}

func TestVerdicts(t *testing.T) {
	const slow = "lua_to_go=1.5"
	for name, c := range map[string]struct {
		traits  []string
		verdict evidence.Status
		says    string
		gradual bool
	}{
		"one step":           {[]string{"a", "b", "c", slow, slow + " d"}, evidence.Regression, "FIRST BAD COMMIT #3", false},
		"a broken commit":    {[]string{"a", "b", "broken", "c", slow}, evidence.Regression, "FIRST BAD COMMIT #4", false},
		"a cost with age":    {[]string{"a", "b", "late:" + slow}, evidence.Regression, "FIRST BAD COMMIT #2", false},
		"broken, then slow":  {[]string{"a", "broken", slow}, evidence.Inconclusive, "Skipped #1: it does not compile", false},
		"crashes, then slow": {[]string{"a", "crashes:lua_to_go", slow}, evidence.Inconclusive, "is one of 2", false},
		"nothing to find":    {[]string{"a", slow, "lua_to_go=1.05"}, evidence.Pass, "nothing to find", false},
		"at the ceiling":     {[]string{"a", "lua_to_go=1.1 noise=0.2"}, evidence.Inconclusive, "cannot be told apart", false},
		"many small steps": {
			[]string{"a", "lua_to_go=1.04", "lua_to_go=1.08", "lua_to_go=1.12", "lua_to_go=1.16"}, evidence.Regression, "FIRST BAD COMMIT #3", true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			found, text, err := search(t, c.traits...)
			if err != nil || found.Verdict != c.verdict || !strings.Contains(text, c.says) || (found.Gradual != nil) != c.gradual {
				t.Errorf("%v: %s", err, text)
			}
		})
	}
}

func TestTriesFewCommits(t *testing.T) {
	t.Parallel()
	var traits []string
	for i := range 33 {
		traits = append(traits, fmt.Sprintf("change%d lua_to_go=%d", i, 1+i/21))
	}
	if found, text, err := search(t, traits...); err != nil || len(found.Steps) > 7 || !strings.Contains(text, "FIRST BAD COMMIT #21") {
		t.Errorf("%v: %s", err, text)
	}
}

func TestEndsMustWork(t *testing.T) {
	for want, traits := range map[string][]string{
		"--good: it does not compile": {"broken", "a"}, "--bad: it does not compile": {"a", "broken"}, "does not come after": {"a"},
	} {
		if _, _, err := search(t, traits...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
