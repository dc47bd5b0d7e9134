package audit_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/audit"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/render"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
)

func reopen(text string) (*gate.Result, error) { return audit.Read(strings.NewReader(text)) }

// small has the policy, 60 samples, two summaries and the completion.
func small() *synthetic.Run {
	return synthetic.New(evidence.Sequential, synthetic.Named("go_to_lua"), synthetic.Named("userdata")).With(metric.Wall, 1_500_000)
}

func linesOf(text []byte) []string { return slices.Collect(strings.Lines(string(text))) }

func wantFault(t rapid.TB, lines []string, line int, cause string) {
	t.Helper()
	_, err := reopen(strings.Join(lines, ""))
	if fault, ok := errors.AsType[*evidence.Fault](err); !ok || fault.Line != line || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q at line %d", err, cause, line)
	}
}

var recordsDigest = regexp.MustCompile(`"records_sha256":"\w*"`)

// reseal gives lines a sound chain again, as a forger would.
func reseal(lines []string) (sealed []string) {
	chain := evidence.NewChain()
	for _, line := range lines {
		line = recordsDigest.ReplaceAllString(line, fmt.Sprintf(`"records_sha256":%q`, chain.Digest()))
		sealed = append(sealed, string(chain.Seal(evidence.Body([]byte(line)))))
	}
	return sealed
}

func TestFileReadsAsItWasSaved(t *testing.T) {
	text := string(small().Text(t))
	for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n\r\n"), strings.TrimSpace(text)} {
		if result, err := reopen(saved); err != nil || result.Verdict != evidence.Regression {
			t.Errorf("%.20q: %v", saved, err)
		}
	}
}

func TestDamageIsFoundAtItsLine(t *testing.T) {
	original := linesOf(small().Text(t))
	foreign := linesOf(small().With(metric.CPU, 5).Text(t))
	synthetic.Check(t, func(t *rapid.T) {
		lines, at := slices.Clone(original), rapid.IntRange(0, len(original)-2).Draw(t, "line")
		switch rapid.SampledFrom([]string{"edit", "drop", "swap", "splice"}).Draw(t, "damage") {
		case "edit":
			line := []byte(lines[at])
			line[rapid.IntRange(0, len(line)-2).Draw(t, "column")] ^= 1
			lines[at] = string(line)
		case "drop":
			lines = slices.Delete(lines, at, at+1)
		case "swap":
			lines[at], lines[at+1] = lines[at+1], lines[at]
		case "splice":
			at = max(at, 5)
			lines = append(lines[:at], foreign[at:]...)
		}
		wantFault(t, lines, at+1, "")
	})
}

func TestCutFileShowsWhatItHolds(t *testing.T) {
	text := small().Text(t)
	synthetic.Check(t, func(t *rapid.T) {
		cut := rapid.IntRange(bytes.IndexByte(text, '\n'), len(text)-2).Draw(t, "cut")
		result, err := reopen(string(text[:cut]))
		if !errors.Is(err, evidence.ErrIncomplete) || result == nil || !result.Incomplete || result.Verdict != evidence.Inconclusive {
			t.Fatalf("cut at %d: %v", cut, err)
		}
	})
}

func TestForgeryWithASoundChain(t *testing.T) {
	original := linesOf(small().Text(t))
	for _, c := range []struct {
		edited   int
		old, new string
		line     int
		cause    string
	}{
		{1, `"schema":2`, `"schema":3`, 1, "schema 3"},
		{1, `"suite_protocol":5`, `"suite_protocol":4`, 1, "suite protocol"},
		{1, `"alpha":0.05`, `"alpha":0.5`, 1, "stopping rule"},
		{1, `"wall":1.1`, `"wall":2`, 62, "summary of go_to_lua"},
		{9, `"checksum":"`, `"checksum":"1","x":"`, 9, "wrong checksum"},
		{1, `"version":3`, `"version":4`, 1, "use the release that wrote"},
		{1, `"peak_rss",`, `"future",`, 1, "unknown metric"},
		{9, `"automatic"`, `"off"`, 9, "gc_mode"},
		{9, `"units":100`, `"units":101`, 9, "101 units"},
		{9, `"round":4`, `"round":5`, 9, "round 5"},
		{9, `"bytes":1`, `"bytes":-1`, 9, "negative"},
		{8, `"type":"sample"`, `"type":"retaken"`, 8, "unknown record type"},
		{63, `"regression"`, `"pass"`, 63, "summary of userdata"},
		{64, `"verdict":"regression"`, `"verdict":"pass"`, 64, "outcomes"},
		{64, `"candidate":15`, `"candidate":16`, 64, "sample counts"},
		{64, `"v1.1.2"`, `"other"`, 64, "digests"},
	} {
		lines := slices.Clone(original)
		lines[c.edited-1] = strings.Replace(lines[c.edited-1], c.old, c.new, 1)
		wantFault(t, reseal(lines), c.line, c.cause)
	}
	swapped := slices.Clone(original)
	swapped[1], swapped[2] = swapped[2], swapped[1]
	wantFault(t, reseal(swapped), 2, "order that the seed gives")
	wantFault(t, reseal(slices.Delete(slices.Clone(original), 29, 31)),
		60+slices.IndexFunc([]string{"go_to_lua", "userdata"}, func(name string) bool {
			return strings.Contains(original[29], name)
		}), "14 pairs")
	wantFault(t, reseal(append(slices.Clone(original), original[1])), 65, "follows the completion")
}

func TestSamplingPastTheRuleIsRefused(t *testing.T) {
	run := synthetic.New(evidence.Sequential, synthetic.Named("userdata"))
	run.Pairs = 16
	wantFault(t, linesOf(run.Text(t)), 33, "decided after 15 pairs")
}

func TestWhatIsNotEvidence(t *testing.T) {
	wantFault(t, nil, 1, "empty")
	wantFault(t, []string{"\n", "name,value\n"}, 2, "not a record")
	wantFault(t, []string{strings.Repeat("x", evidence.LineLimit+1)}, 1, "limit")
}

// FuzzRead reseals its input too, to reach the checks behind the chain.
func FuzzRead(f *testing.F) {
	for _, kind := range []evidence.RuleKind{evidence.Sequential, evidence.Fixed, evidence.Absolute} {
		run := synthetic.New(kind, synthetic.Named("retained_dense_tables"))
		run.Policy.Gates = evidence.Gates{}
		if kind != evidence.Sequential {
			run.Pairs = 1
		}
		f.Add(run.Text(f))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, lines := range [][]string{linesOf(text), reseal(linesOf(text))} {
			result, err := reopen(strings.Join(lines, ""))
			if result == nil {
				continue
			}
			if err != nil && result.Verdict == evidence.Pass {
				t.Fatalf("a pass despite %v", err)
			}
			for _, format := range render.SampleFormats {
				_ = render.Write(io.Discard, report.Of(result, nil), format, false)
			}
		}
	})
}

// A file must be judged by what it says, whatever the catalog holds by then.
func TestEvidenceDescribesItsOwnWorkloads(t *testing.T) {
	gone := synthetic.Named("userdata")
	gone.Name, gone.Base, gone.Locked = "since_removed", "since_removed", []metric.Metric{metric.Wall}
	unlocked := synthetic.Named("compile_execute")
	unlocked.Locked = nil
	for _, kind := range []evidence.RuleKind{evidence.Sequential, evidence.Fixed} {
		run := synthetic.New(kind, gone, unlocked).With(metric.Wall, 1_500_000)
		run.Policy.Gates.Ceilings[metric.Wall] = 2
		result, err := reopen(string(run.Text(t)))
		if err != nil {
			t.Fatal(err)
		}
		if failing := result.With(evidence.Regression); len(failing) != 1 || failing[0].Workload != gone.Name {
			t.Errorf("%s: failing %+v", kind, failing)
		}
	}
}

func TestQualificationKeepsItsOrder(t *testing.T) {
	lines := linesOf(synthetic.New(evidence.Fixed, synthetic.Named("go_to_lua"), synthetic.Named("userdata")).Text(t))
	wantFault(t, reseal(slices.Concat(lines[:1], lines[31:61], lines[1:31], lines[61:])), 3, "order that the seed gives")
}

func TestFailedWorkloadLeavesNoCompletion(t *testing.T) {
	run := small()
	run.More = []evidence.Record{
		evidence.Failure{Workload: "userdata", Error: "crashed"}, evidence.Failure{Workload: "rules", Error: "bad"},
	}
	text := string(run.Text(t))
	result, err := reopen(text)
	if err != nil || result.Verdict != evidence.Error || len(result.Failures) != 2 || strings.Contains(text, `"completion"`) {
		t.Fatalf("%+v, %v", result, err)
	}
	if failing := result.With(evidence.Regression); len(failing) != 1 || failing[0].Workload != "go_to_lua" {
		t.Errorf("failing: %+v", failing)
	}
}

func TestRetakenPairOfVersion1MustHaveBeenDisturbed(t *testing.T) {
	text, err := os.ReadFile("../../e2e/testdata/schema2-compare-full-pass.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	lines := linesOf(text)
	first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, `{"type":"sample"`) })
	lines[first] = strings.Replace(lines[first], `"sample"`, `"retaken"`, 1)
	lines[first] = regexp.MustCompile(`"(wait|slowed)_ns":\d+`).ReplaceAllString(lines[first], `"${1}_ns":0`)
	wantFault(t, reseal(lines), first+2, "not disturbed")
}

// Rule version 2 screened only the candidate for leaks, and wrote 0 for the reference.
func TestReleasedZeroThatWasNotMeasured(t *testing.T) {
	run := synthetic.New(evidence.Sequential, synthetic.Named("script"))
	run.Policy.Rule.Version, run.Policy.Gates.Leaks = 2, synthetic.LeakLimits()
	run.More = []evidence.Record{evidence.LeakSample{Workload: "script", Side: side.Candidate, Units: 1024}}
	text := bytes.ReplaceAll(run.Text(t), []byte(`"reference":null`), []byte(`"reference":0`))
	result, err := reopen(strings.Join(reseal(linesOf(text)), ""))
	if err != nil {
		t.Fatal(err)
	}
	if c := result.Cell("script", metric.LeakedBytes); c.Status != evidence.Pass || c.Reference != nil {
		t.Errorf("%+v", c)
	}
}
