package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/embedbench/embedbench/internal/suggest"
)

// The suites.
const (
	Core = "core"
	Host = "host"
	All  = "all"
)

// DefaultProfile leaves lua.Options as the engine sets them.
const DefaultProfile = "default"

// WorkloadLimit bounds the workloads of one run.
const WorkloadLimit = 10_000

var (
	// Suites are the values of Selection.Suite.
	Suites = []string{Core, Host, All}
	// Profiles are the values of Selection.Profiles.
	Profiles = []string{DefaultProfile, "small", "growable"}
)

// A Selection is the user's choice of workloads.
type Selection struct {
	// Suite, when empty, is all built-in workloads, or none if there are scripts.
	Suite    string
	Filter   string
	Scripts  []string
	Profiles []string
	// Only, if set, is the exact name of the one workload to run.
	Only string
}

// Workloads lists the selection, in the order of the reports. It is never empty.
func (s Selection) Workloads() ([]Workload, error) {
	filter, err := regexp.Compile(s.Filter)
	if err != nil {
		return nil, fmt.Errorf("--filter takes a regular expression: %w", err)
	}
	offered, err := s.offered()
	if err != nil {
		return nil, err
	}
	if s.Only != "" {
		offered = underProfiles(offered, Profiles)
		at := slices.Index(Names(offered), s.Only)
		if at < 0 {
			return nil, fmt.Errorf("%w (`embedbench list` shows all)", suggest.Unknown("workload", s.Only, Names(offered)))
		}
		return offered[at : at+1], nil
	}
	chosen := underProfiles(slices.DeleteFunc(offered, func(w Workload) bool { return !filter.MatchString(w.Name) }), s.Profiles)
	switch {
	case len(chosen) == 0:
		return nil, fmt.Errorf("--filter %q matches no selected workload; `embedbench list` shows their names", s.Filter)
	case len(chosen) > WorkloadLimit:
		return nil, fmt.Errorf("%d workloads are over the limit of %d; narrow them with --filter", len(chosen), WorkloadLimit)
	}
	return chosen, nil
}

func (s Selection) offered() ([]Workload, error) {
	for _, profile := range s.Profiles {
		if err := suggest.Check("profile", profile, Profiles); err != nil {
			return nil, err
		}
	}
	scripts, err := findScripts(s.Scripts)
	if err != nil || s.Suite == "" && len(scripts) > 0 {
		return scripts, err
	}
	if s.Suite == "" {
		s.Suite = All
	}
	if err := suggest.Check("suite", s.Suite, Suites); err != nil {
		return nil, err
	}
	return append(InSuite(s.Suite), scripts...), nil
}

// InSuite lists the built-in workloads of one of Suites.
func InSuite(suite string) []Workload {
	return slices.DeleteFunc(workloadsOf(Entries), func(w Workload) bool { return suite != All && w.Entry().Suite != suite })
}

// BuiltIn lists everything that runs without a script, under every profile.
func BuiltIn() []Workload {
	return append(underProfiles(InSuite(All), Profiles), Lifecycle(Profiles)...)
}

func workloadsOf(entries []Entry) []Workload {
	list := make([]Workload, len(entries))
	for i, e := range entries {
		list[i] = e.workload()
	}
	return list
}

// underProfiles keeps the profiles of each workload side by side.
func underProfiles(plain []Workload, profiles []string) (all []Workload) {
	for _, w := range plain {
		if len(profiles) == 0 || slices.Contains(profiles, DefaultProfile) {
			all = append(all, w)
		}
		for _, profile := range Profiles[1:] {
			if slices.Contains(profiles, profile) {
				variant := w
				variant.Name, variant.Profile = w.Name+"@"+profile, profile
				all = append(all, variant)
			}
		}
	}
	return all
}

// Names lists the workloads' names.
func Names(list []Workload) []string {
	names := make([]string, len(list))
	for i, w := range list {
		names[i] = w.Name
	}
	return names
}

// Compare orders workloads as the catalog does, with scripts last and by name.
func Compare(a, b Workload) int {
	place := func(w Workload) int {
		if w.IsScript() {
			return len(Entries)
		}
		return slices.IndexFunc(Entries, func(e Entry) bool { return e.Name == w.Base })
	}
	return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a.Name, b.Name))
}
