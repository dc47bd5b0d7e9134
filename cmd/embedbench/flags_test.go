package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// A dryRun is what a command line comes to, short of starting a process.
type dryRun struct {
	refused bool
	// request has the command's request and settings, or for report its output.
	request, stderr string
}

func try(t *testing.T, settings string, args ...string) dryRun {
	var out, stderr bytes.Buffer
	s := &invocation{stdout: &out, stderr: &stderr, dryRun: func(c *command, options string) {
		c.settings.Meter, c.request.File, c.request.Config, c.request.OtherWorkloads = nil, nil, nil, false
		request, _ := json.Marshal(c.request)
		fmt.Fprintf(&out, "%s %s %s %+v", request, options, c.format, c.settings)
	}}
	write(t, "settings.yaml", settings)
	code := s.run(t.Context(), append(slices.Clip(args), "--config=settings.yaml"))
	return dryRun{code == exitCannotCompare, out.String(), stderr.String()}
}

// otherValue is one that a flag does not have by default.
func otherValue(flag *pflag.Flag) string {
	if flag.Value.Type() == "bool" {
		return fmt.Sprint(flag.DefValue == "false")
	}
	byName := map[string]string{"format": "json", "metrics": "bytes", "suite": "host", "max-cv": "0.5"}
	byType := map[string]string{
		"ratio": "1.5", "count": "17", "uint64": "17", "number": "17", "factor": "2", "share": "0.5", "percentage": "1%", "size": "1GiB",
		"duration": "17s", "DURATION|Nx": "17x", "I/N": "1/2", "KEY=VALUE": "tags=fast",
		"WORKLOAD:METRIC=RATIO": "go_to_lua:wall=1.5", "WORKLOAD=SHARE": "go_to_lua=0.5",
	}
	return cmp.Or(byName[flag.Name], byType[flag.Value.Type()], "other")
}

const (
	scriptFlags    = "global|prelude|call|arg|context|fresh-state|ignore-script-output"
	benchmarkFlags = "bench|host|reference-host|skip-tests|test-arg"
)

// kinds has the flags that select each kind of workload, and those that can do nothing with it.
var kinds = []struct{ selects, refuses string }{
	{"", scriptFlags + "|" + benchmarkFlags},
	{"--script=rules.lua", benchmarkFlags + "|package"},
	{"--package=.", scriptFlags + "|suite|script|profile|worker|max-retained-ratio"},
}

// commands has what each one needs on its line, and the flags that can do nothing by themselves there.
var commands = map[string]struct{ needs, refuses string }{
	"compare": {"", "overwrite"}, "measure": {"", "overwrite"}, "explain": {"name", "overwrite"},
	"bisect": {"name --good=v1", ""}, "history": {"v1..v2", ""}, "calibrate": {"", ""}, "build": {"--out=workers", ""},
	"qualify": {"", "overwrite|leak-.*"}, "list": {"", "engine"}, "report": {"evidence.jsonl", "max-cv|max-peak-rss-ratio"},
}

func inScratchFolder(t *testing.T) {
	kept, err := os.ReadFile(filepath.Join("..", "..", "e2e", "testdata", "schema2-compare.jsonl"))
	t.Chdir(t.TempDir())
	t.Setenv("GITHUB_STEP_SUMMARY", "")
	if err := errors.Join(err, os.WriteFile("evidence.jsonl", kept, 0o600)); err != nil {
		t.Fatal(err)
	}
}

// Every flag changes the request or is refused. As a key it does the same, or is named as not used.
func TestNoFlagOrKeyIsDroppedUnsaid(t *testing.T) {
	inScratchFolder(t)
	root, flags := rootCommand(&invocation{stdout: io.Discard, stderr: io.Discard}), map[string]*pflag.Flag{}
	for _, c := range root.Commands() {
		c.Flags().VisitAll(func(flag *pflag.Flag) { flags[flag.Name] = flag })
	}
	delete(flags, "config")
	for _, c := range root.Commands() {
		for i, kind := range kinds {
			if i > 0 && c.Flags().Lookup("package") == nil {
				continue
			}
			line := strings.Fields(c.Name() + " " + commands[c.Name()].needs + " " + kind.selects)
			refuses := commands[c.Name()].refuses + "|" + kind.refuses
			if c.Name() == "list" && i < 2 {
				refuses += "|build"
			}
			plain, idle := try(t, "", line...), regexp.MustCompile("^("+refuses+")$")
			if plain.refused {
				t.Fatalf("%s: %s", line, plain.stderr)
			}
			for name, flag := range flags {
				if own := c.Flags().Lookup(name); own != nil || i == 0 {
					auditFlag(t, line, plain, cmp.Or(own, flag), own == nil || idle.MatchString(name))
				}
			}
		}
	}
}

// auditFlag adds a flag to a line, and then the key of that name.
func auditFlag(t *testing.T, line []string, plain dryRun, flag *pflag.Flag, wantRefused bool) {
	name, value := flag.Name, otherValue(flag)
	given := try(t, "", append(slices.Clip(line), "--"+name+"="+value)...)
	if given.refused != wantRefused || !given.refused && given.request == plain.request {
		t.Errorf("%s --%s=%s: refused is %t, or it has no effect: %s", line, name, value, given.refused, given.stderr)
	}
	if strings.Contains(strings.Join(line, " "), "--"+name+"=") {
		return // The command line wins.
	}
	key := try(t, fmt.Sprintf("%s: %q", name, value), line...)
	if said := strings.Contains(key.stderr, "not used in this run: "+name); key.refused && !given.refused ||
		!key.refused && said == (key.request != plain.request) {
		t.Errorf("%s with the key %s: refused is %t, or it has no effect: %s", line, name, key.refused, key.stderr)
	}
}

func TestFlagsThatDependOnOthers(t *testing.T) {
	inScratchFolder(t)
	const accept = "accept: [{workload: go_to_lua, metric: wall, ratio: 9, reason: Known.}]"
	for _, c := range []struct {
		line, settings, says string
		refused              bool
	}{
		{"compare --script a.lua --call f --call g", "", "a scripts entry for each call", true},
		{"compare --filter a --filter b", "", "join them with |", true},
		{"compare --filter a --filter a --format json --format text", "", "only the last value counts of --format\n", false},
		{"compare --metrics bytes --max-cpu-ratio 1.05", "", "--metrics leaves cpu out", true},
		{"compare --metrics bytes --max-cpu-ratio 0 --leaks=false", "", "", false},
		{"compare --leak-byte-allowance 5", "metrics: [allocs, leaked_objects]", "--metrics leaves leaked_bytes out", true},
		{"compare --metrics bytes", "max-cpu-ratio: 1.05", "not used in this run: max-cpu-ratio", false},
		{"compare --leaks=false --leak-time 1s", "", "the leak gate, which is off", true},
		{"compare", "package: .\nscripts: [a.lua]", "cannot go with --package", true},
		{"list", "format: benchfmt", "not used in this run: format", false},
		{"list", "format: jsno", "unknown format", true},
		{"explain lua_to_go", "package: ./...\nbench: Total", "not used in this run: package, bench", false},
		{"qualify", accept, "not used in this run: accept", false},
		{"report evidence.jsonl", accept, "in force", false},
	} {
		got := try(t, c.settings, strings.Fields(c.line)...)
		if got.refused != c.refused || !strings.Contains(got.stderr+got.request, c.says) {
			t.Errorf("%s with %q: %+v", c.line, c.settings, got)
		}
	}
}
