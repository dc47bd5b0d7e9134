//go:build unix

package plan

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/worker"
)

var plain = Settings{Options: collect.Options{Limits: worker.Limits{Procs: 1}}}

func TestOnlyAbandonedFoldersAreRemoved(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	killed, users := filepath.Join(temporary, folderPrefix+"1"), filepath.Join(temporary, folderPrefix+"main")
	if err := errors.Join(os.Mkdir(killed, 0o700), os.Mkdir(users, 0o700),
		os.WriteFile(filepath.Join(killed, lockName), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	_, err := Within(plain, func(running *Workspace) (bool, error) {
		if _, err := Within(plain, func(*Workspace) (bool, error) { return true, nil }); err != nil {
			return false, err
		}
		_, err := os.Stat(running.dir)
		return true, err
	})
	if left, _ := os.ReadDir(temporary); err != nil || len(left) != 1 || left[0].Name() != filepath.Base(users) {
		t.Errorf("left %v, error %v", left, err)
	}
}

func TestFailedCleanUpKeepsTheOutcome(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var log strings.Builder
	settings := plain
	settings.Meter = progress.New(&log, false)
	got, err := Within(settings, func(w *Workspace) (string, error) {
		// Not even root can list a file.
		return "verdict", errors.Join(os.RemoveAll(w.dir), os.WriteFile(w.dir, nil, 0o600))
	})
	if got != "verdict" || err != nil || !strings.Contains(log.String(), "cannot remove the temporary folder") {
		t.Errorf("got %q and %v, and the log %q", got, err, &log)
	}
}

var unconfigured = &Workspace{Settings: Settings{Config: &config.File{}}}

func TestComparisonWeighsTheProcessIfThatIsJudged(t *testing.T) {
	for m, want := range map[metric.Metric]int{metric.Retained: 24, metric.PeakRSS: 24, metric.Wall: 23} {
		c := Comparison{Selection: catalog.Selection{Suite: catalog.Core}, Gates: evidence.Gates{Metrics: []metric.Metric{m}}}
		if checked, err := unconfigured.checked(c, true); err != nil || len(checked.workloads) != want {
			t.Errorf("%s: %d workloads, error %v", m, len(checked.workloads), err)
		}
	}
}

func TestShardsShareTheErrorRateOfTheWhole(t *testing.T) {
	c := Comparison{Gates: gate.Defaults(metric.Ratios()), Shard: &evidence.Shard{Index: 2, Count: 4}}
	all := catalog.InSuite(catalog.All)
	if checked, err := unconfigured.checked(c, true); err != nil || len(checked.workloads) > len(all)/4+1 || checked.cells != gate.RatioCells(all) {
		t.Errorf("%d workloads and %d cells, error %v", len(checked.workloads), checked.cells, err)
	}
}
