package budget

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/synthetic"
)

const clean = `format: 1
baseline_version: v1.1.2
digest:
  state_full: sha256:0
metrics:
  state_full:bytes:
    baseline: 177
    budget: 200
    unit: KB
  state_full:wall:
    baseline: 0.1
    budget: 0.125
    unit: ms
    comparator: <
    severity: warn
    statistic: p95
`

func allowancesOf(text string) ([]evidence.Allowance, error) {
	f, err := parse("budget.yaml", []byte(text), nil)
	if err != nil {
		return nil, err
	}
	return f.Allowances(nil)
}

func TestFileReadsAsPeopleSaveIt(t *testing.T) {
	want := []evidence.Allowance{
		{Workload: "state_full", Metric: metric.Bytes, Baseline: 177e3, Budget: 200e3, Comparator: "<="},
		{Workload: "state_full", Metric: metric.Wall, Baseline: 100e3, Budget: 125e3, Comparator: "<", WarnOnly: true, Statistic: "p95"},
	}
	synthetic.Check(t, func(t *rapid.T) {
		text := clean
		for _, edit := range [][2]string{{"  ", "     "}, {"200", `"200"`}, {"KB", "kb"}, {"warn", "Warn"}, {"t: 1", "t: '1'"},
			{"\n", " # why\n\n"}, {"format", "\ufeffformat"}, {"\n", "\r\n"}} {
			if rapid.Bool().Draw(t, edit[1]) {
				text = strings.ReplaceAll(text, edit[0], edit[1])
			}
		}
		if got, err := allowancesOf(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v, %v", got, err)
		}
	})
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for want, edit := range map[string][2]string{
		`line 8: unknown key "budgte"; did you mean "budget"`:             {"budget: 200", "budgte: 200"},
		`line 5: unknown key "Metrics"; did you mean "metrics"`:           {"metrics", "Metrics"},
		`line 6: unknown metric "byts"; did you mean "bytes"`:             {":bytes", ":byts"},
		`line 6: unknown workload "state_ful"; did you mean "state_full"`: {"state_full:bytes", "state_ful:bytes"},
		`line 10: "state_full:bytes" is a duplicate of line 6`:            {":wall", ":bytes"},
		`line 9: "ms" is no unit of bytes; use one of`:                    {"KB", "ms"},
		`line 8: "-1" is no amount`:                                       {"200", "-1"},
		`line 8: "200 KB" is no amount`:                                   {"200", "200 KB"},
		`line 8: "NaN" is no amount`:                                      {"200", "NaN"},
		`line 7: state_full:bytes lacks the key "unit"`:                   {"    unit: KB\n", ""},
		`line 15: unknown severity "warning"; did you mean "warn"`:        {"warn", "warning"},
		`line 14: unknown comparator "="`:                                 {": <", ": ="},
		`line 1: the format is "2"`:                                       {"format: 1", "format: 2"},
		`line 1: the file is empty`:                                       {clean, "\n# nothing\n"},
		`line 17: a second YAML document`:                                 {"p95\n", "p95\n---\nformat: 1\n"},
	} {
		if _, err := allowancesOf(strings.Replace(clean, edit[0], edit[1], 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func measured(t *testing.T, bytes int64) *gate.Result {
	return synthetic.New(evidence.Absolute, synthetic.Named("state_full"), synthetic.Named("retained_dense_tables")).
		With(metric.Bytes, bytes).Judge(t)
}

func TestChangedDigestIsRefused(t *testing.T) {
	f, _ := parse("budget.yaml", []byte(clean), nil)
	if _, err := f.Allowances(measured(t, 1).Policy.Workloads); err == nil || !strings.Contains(err.Error(), "line 4") ||
		!strings.Contains(err.Error(), "--write-budget") {
		t.Errorf("got %v", err)
	}
}

func TestPinningAgainKeepsWhatTheUserSet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "budget.yaml")
	pin := func(bytes int64) (*outcome.Pinning, string) {
		f, err := ReadOrNew(path, nil)
		if err != nil {
			t.Fatal(err)
		}
		pinning, err := f.Pin(measured(t, bytes))
		if err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(path)
		return pinning, string(text)
	}
	entry := func(key, baseline, budget, unit, severity string) string {
		return fmt.Sprintf("  %s:\n    baseline: %s\n    budget: %s\n    unit: %s\n    comparator: <=\n    severity: %s\n", key,
			baseline, budget, unit, severity)
	}
	bytes, wall := entry("state_full:bytes", "500", "550", "B", "fail"), entry("state_full:wall", "10", "12.5", "us", "warn")
	allocs := entry("state_full:allocs", "10000", "11000", "allocs", "fail")
	pinning, text := pin(50_000)
	if pinning.Added != 6 || !strings.Contains(text, wall+bytes+allocs) {
		t.Fatalf("added %d:\n%s", pinning.Added, text)
	}

	if pinning, text = pin(60_000); len(pinning.Changes) != 1 || pinning.Changes[0].After.Budget != 660 {
		t.Fatalf("%+v", pinning)
	}
	own := "  # Our limit.\n" + entry("state_full:wall", "10", "12.5", "us", "fail")
	text = strings.NewReplacer("budget: 660", "budget: 900 # agreed", wall, own, allocs, "").Replace(text)
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	pinning, again := pin(70_000)
	if want := strings.ReplaceAll(strings.Replace(text, "baseline: 600", "baseline: 700", 1), "\n", "\r\n"); again != want {
		t.Errorf("got:\n%s\nwant:\n%s", again, want)
	}
	if len(pinning.Changes) != 1 || !pinning.Changes[0].HandSet || pinning.Added != 0 {
		t.Errorf("%+v", pinning)
	}
}

func TestUnitsInAnyLetterCase(t *testing.T) {
	got, err := allowancesOf(strings.Replace(clean, "KB", "KIB", 1))
	if err != nil || got[0].Budget != 200<<10 {
		t.Errorf("%+v, %v", got, err)
	}
}
