package main

import (
	"os"
	"strings"
	"testing"
)

func write(t *testing.T, name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWrongSettingsAreRefused(t *testing.T) {
	inScratchFolder(t)
	entry := func(fields string) string { return "\naccept:\n  - {" + fields + "}" }
	for text, want := range map[string]string{
		"seed: 2\nmax-byte-ratio: 2":  `line 2: unknown key "max-byte-ratio"; did you mean "max-bytes-ratio"?`,
		"Filter: x":                   `did you mean "filter"?`,
		"filter: [a, b]":              "line 1: filter takes one value",
		"filter:":                     "line 1: filter needs a plain value",
		"seed: 1\nseed: 2":            "duplicate of line 1",
		"max-cpu-ratio: 1,2":          "line 1: invalid argument",
		"leaks: maybe":                "want true or false",
		"ceiling: state_ful:bytes=2":  `did you mean "state_full"`,
		"expect: userdata:alloc=0.5":  `did you mean "allocs"`,
		"scripts:\n  - path: a.lua":   `line 2: unknown key "path"`,
		"accept:\n\t- workload: none": "indent it with spaces",
		entry("workload: userdata, metric: wall, ratio: 2"):                   `line 3: an accept entry lacks the key "reason"`,
		entry("workload: userdata, metric: wall, ratio: 2, reason: ' '"):      "the reason is empty",
		entry("workload: userdata, metric: wall, ratio: .nan, reason: x"):     "is no ratio",
		entry("workload: userdata, metric: retained, ratio: 2, reason: x"):    "unknown metric of userdata",
		entry("workload: userdate, metric: wall, ratio: 2, reason: x"):        `line 3: unknown workload "userdate"`,
		entry("workload: compile_execute, metric: wall, ratio: 2, reason: x"): "compile_execute:wall is locked",
	} {
		write(t, "embedbench.yaml", text)
		var said strings.Builder
		code := (&invocation{stdout: &said, stderr: &said}).run(t.Context(), []string{"compare", "--candidate=v1.1.2"})
		if code != exitCannotCompare || !strings.Contains(said.String(), want) {
			t.Errorf("%q: exit %d, want %q in %s", text, code, want, &said)
		}
	}
}
