package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/workload"
)

func TestCoreSuiteHas92QualifyingCells(t *testing.T) {
	core, cells := InSuite(Core), 0
	for _, w := range core {
		cells += len(slices.DeleteFunc(w.Ratios(), func(m metric.Metric) bool { return !m.Spec().Qualifies }))
	}
	if len(core) != 23 || cells != 92 {
		t.Errorf("%d workloads with %d cells", len(core), cells)
	}
}

func TestEveryEntryIsWhole(t *testing.T) {
	names := map[string]bool{}
	for _, e := range entries {
		w := e.workload()
		if names[e.Name] || e.Units < 1 || Checksum(w, 2) == Checksum(w, 3) || Verify(w, w.GCMode, 2, Checksum(w, 2)) != nil {
			t.Errorf("%s is repeated, has no units, or has a checksum that tells nothing", e.Name)
		}
		if Verify(w, w.GCMode, 2, Checksum(w, 2)+1) == nil || Verify(w, "other", 2, Checksum(w, 2)) == nil {
			t.Errorf("%s accepts a wrong sample", e.Name)
		}
		if slices.ContainsFunc(w.Locked, func(m metric.Metric) bool { return !slices.Contains(w.Metrics, m) }) {
			t.Errorf("%s locks a cell that it does not have", e.Name)
		}
		names[e.Name] = true
	}
}

func TestSelections(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.lua", "A.LUA", "_module.lua", "notes.txt"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for want, s := range map[string]Selection{
		"retained_process A b":            {Scripts: []string{dir, dir}},
		"userdata b":                      {Suite: Core, Filter: "^(userdata|b)$", Scripts: []string{dir}},
		"userdata userdata@small":         {Suite: "core,host", Filter: "userdata", Profiles: []string{"small", DefaultProfile}},
		"api_dense@growable":              {Suite: All, Only: "api_dense@growable"},
		"retained_process":                {Filter: "process"},
		"state_full retained_process":     {Suite: Core, Filter: "^state_full|process"},
		`unknown suite "cor"`:             {Suite: "cor"},
		"matches no selected workload":    {Suite: Host, Filter: "userdata"},
		`did you mean "lua_to_go"`:        {Only: "lua_to_og"},
		"name a .lua file or a folder of": {Scripts: []string{filepath.Join(dir, "none")}},
	} {
		s.Process = true
		selected, err := s.Select()
		if err == nil && strings.Join(workload.Names(selected.Workloads), " ") != want || err != nil &&
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v and %v, want %q", workload.Names(selected.Workloads), err, want)
		}
	}
}
