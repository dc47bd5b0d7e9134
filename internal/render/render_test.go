package render_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"golang.org/x/perf/benchfmt"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/render"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/workload"
)

func written(t *testing.T, r *gate.Result, format render.Format, colour bool) string {
	var out strings.Builder
	if err := render.Write(&out, report.Of(r, nil), format, colour); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// failing has a tripled time in compile_execute, a doubled one elsewhere, and allocations from zero in userdata.
func failing(workloads ...workload.Workload) *synthetic.Run {
	run := synthetic.New(evidence.Sequential, workloads...)
	run.Edit = func(s *evidence.Sample) {
		switch {
		case s.Side == side.Reference && s.Workload == "userdata":
			s.Allocs = 0
		case s.Side == side.Candidate && s.Workload == "compile_execute":
			s.WallNS *= 3
		case s.Side == side.Candidate:
			s.WallNS *= 2
		}
	}
	run.More = []evidence.Record{evidence.Cause{
		Workload: workloads[0].Name, Metric: metric.Wall, Function: "lua.slow", File: "vm.go", Line: 7, Share: new(1.0),
	}}
	return run
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(text), " ")
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func TestText(t *testing.T) {
	run := failing(append(catalog.InSuite(catalog.Core), synthetic.Named(strings.Repeat("長い名前", 20)))...)
	run.Policy.Workers.Candidate.Engine.Version, run.Policy.Workers.Candidate.Engine.Dir = "", strings.Repeat("/deep", 50)
	result := run.Judge(t)
	text := written(t, result, render.Text, false)
	inOrder(t, text, "candidate /deep", "reference github.com/yuin/gopher-lua v1.1.1", "state_full 10 µs 1.00 20 µs 2.00!",
		"Failing cells", "userdata allocs 0 10000 new!", "compile_execute wall 10 µs 30 µs 3.000 3.00–3.00 1.10 locked",
		"lua.slow vm.go:7", fmt.Sprintf("REGRESSION in 17 of %d gated cells", gate.RatioCells(run.Policy.Workloads)))
	for line := range strings.Lines(text) {
		if runewidth.StringWidth(line) > render.Width {
			t.Errorf("too wide: %s", line)
		}
	}
	if strings.Contains(text, "\x1b") || !strings.Contains(written(t, result, render.Text, true), "\x1b[1;31mREGRESSION") {
		t.Error("colour does not follow the request")
	}
}

func TestJSON(t *testing.T) {
	var got struct {
		Verdict string
		Cells   []map[string]json.RawMessage
	}
	if err := json.Unmarshal([]byte(written(t, failing(synthetic.Named("userdata")).Judge(t), render.JSON, false)), &got); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		"workload": `"userdata"`, "metric": `"allocs"`, "candidate": "10000", "reference": "0", "ratio": "null", "low": "null",
		"high":    "null",
		"ceiling": "1.1", "locked": "false", "pairs": "15", "status": `"regression"`, "allocs_introduced_from_zero": "true",
	} {
		if value := string(got.Cells[3][key]); value != want || got.Verdict != "regression" {
			t.Errorf("%s is %s, want %s; verdict %s", key, value, want, got.Verdict)
		}
	}
}

func TestMarkdownKeepsFailuresInView(t *testing.T) {
	text := written(t, failing(synthetic.Named("state_full")).Judge(t), render.Markdown, false)
	inOrder(t, text, "REGRESSION", "v1.1.2", "v1.1.1", "| state_full | wall |", "lua.slow",
		"<details><summary>Timing workloads", "</details>")
}

const hostile = "<script>x</script>|`a`\n# b \x1b[31m [l](u) @me\u202e"

func hostileResult(t *testing.T) *gate.Result {
	run := failing(synthetic.Named(hostile))
	run.Policy.Workers.Candidate.Engine.Version = hostile
	run.Policy.Skipped = []evidence.Skip{{Workload: hostile, Reason: hostile}}
	run.More = append(run.More, evidence.Cause{Workload: hostile, Metric: metric.LeakedBytes, Function: hostile, File: hostile},
		evidence.Failure{Workload: hostile + "2", Error: hostile})
	return run.Judge(t)
}

func TestUsersTextStaysText(t *testing.T) {
	for format, forbidden := range map[render.Format][]string{
		render.Text:     {"\u202e"},
		render.JSON:     {"<script"},
		render.Markdown: {"<script", "`", ">|", ";|", " [l](", "@me", "\u202e"},
		render.HTML:     {"<script", "\u202e"},
		render.Benchfmt: {"\u202e"},
	} {
		text := written(t, hostileResult(t), format, false)
		for _, part := range append(forbidden, "\x1b", "\n# b") {
			if strings.Contains(text, part) {
				t.Errorf("%s has %q:\n%s", format, part, text)
			}
		}
		if !strings.Contains(text, "script") {
			t.Errorf("%s lost the name", format)
		}
	}
}

func TestBenchfmtReadsBack(t *testing.T) {
	reader := benchfmt.NewReader(strings.NewReader(written(t, hostileResult(t), render.Benchfmt, false)), "")
	times := map[string][]float64{}
	for reader.Scan() {
		line, ok := reader.Result().(*benchfmt.Result)
		if !ok || line.Iters != synthetic.Units || !bytes.HasPrefix(line.Name, []byte("Workload/<script>")) {
			t.Fatalf("read %v", reader.Result())
		}
		seconds, _ := line.Value("sec/op")
		times[line.GetConfig("side")] = append(times[line.GetConfig("side")], seconds)
	}
	if candidate, reference := times["candidate"], times["reference"]; len(candidate) != 15 || len(reference) != 15 ||
		candidate[0] != 2*reference[0] {
		t.Errorf("times: %v", times)
	}
}

func BenchmarkThousandWorkloads(b *testing.B) {
	run, random := synthetic.New(evidence.Sequential, synthetic.Scripts(1000)...), rand.New(rand.NewPCG(1, 1))
	run.Edit = func(s *evidence.Sample) {
		s.WallNS, s.CPUNS = s.WallNS+random.Int64N(200_000), s.CPUNS+random.Int64N(200_000)
	}
	result := run.Judge(b)
	for _, format := range render.SampleFormats {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				if err := render.Write(io.Discard, report.Of(result, nil), format, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestHeadlines(t *testing.T) {
	for want, change := range map[string]func(*synthetic.Run){
		"PASS: 1 gated cell within its limit;": func(r *synthetic.Run) { r.Policy.Gates.Metrics = []metric.Metric{metric.Bytes} },
		"within their limits; both sides are the same source and settings": func(r *synthetic.Run) {
			r.Policy.Workers.Reference.Engine.Digest = r.Policy.Workers.Candidate.Engine.Digest
		},
		"this qualified nothing, as the noise guard is off": func(r *synthetic.Run) { r.Policy.Rule.Kind = evidence.Fixed },
		"ERROR: 1 workload could not be compared; of the other gated cells, 0 of 1 failed": func(r *synthetic.Run) {
			r.Policy.Gates.Metrics = []metric.Metric{metric.Bytes}
			r.More = []evidence.Record{evidence.Failure{Workload: "rules", Error: "it crashed"}}
		},
	} {
		run := synthetic.New(evidence.Sequential, synthetic.Named("userdata"))
		change(run)
		inOrder(t, written(t, run.Judge(t), render.Text, false), want)
	}
}

func TestMarkdownFitsALimit(t *testing.T) {
	document := report.Of(failing(synthetic.Scripts(300)...).Judge(t), nil)
	for limit, want := range map[int]string{1 << 20: "</details>", 40_000: "script_0299", 2000: "script_0000"} {
		var out strings.Builder
		if out.Write(render.MarkdownWithin(document, limit)); out.Len() > limit {
			t.Fatalf("%d bytes within %d", out.Len(), limit)
		}
		inOrder(t, out.String(), "REGRESSION", want)
		if strings.Contains(out.String(), "cut to fit") != (limit < 1<<20) {
			t.Errorf("within %d, the note is wrong", limit)
		}
	}
}

func TestEveryFormatShowsCachesAndFixedLeaks(t *testing.T) {
	run := synthetic.New(evidence.Sequential, synthetic.Named("cached"), synthetic.Named("mended"))
	run.Policy.Gates.Leaks = synthetic.LeakLimits()
	run.Policy.Gates.Expected = []evidence.Override{{Workload: "cached", Metric: metric.LeakedBytes, Ceiling: 0.1}}
	for name, grows := range map[string]side.Side{"cached": side.Candidate, "mended": side.Reference} {
		for i := range 2 * evidence.LeakSamples {
			sample := evidence.LeakSample{Workload: name, Side: side.Both[i%2], Confirming: true, Units: 1000}
			if sample.Side == grows {
				sample.Bytes = 100_000
			}
			run.More = append(run.More, sample)
		}
	}
	full := metric.Leftovers{Bytes: 3 << 20}
	run.More = append(run.More, evidence.CacheSample{
		Workload: "cached", Side: side.Candidate, Units: gate.FullCacheUnits,
		Early: []metric.Leftovers{{}, full}, Late: []metric.Leftovers{full},
	})
	result := run.Judge(t)
	for _, format := range render.SampleFormats {
		inOrder(t, strings.ReplaceAll(written(t, result, format, false), `\`, ""),
			"better: mended:leaked_bytes -100.0%", "a bounded cache holds 3 MiB in cached")
	}
	inOrder(t, written(t, result, render.Text, false), "cached:leaked_bytes -90.0% no leak to fix not shown: refuted",
		"mended leaked_bytes 100 B 0 B +1.52 B fixed")
	inOrder(t, written(t, result, render.JSON, false), `"held": 3145728`, `"mark": "bounded_cache"`)
}
