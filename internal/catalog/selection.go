package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/suggest"
)

// The suites.
const (
	Core = "core"
	Host = "host"
	// Language has the growth workloads too.
	Language = "language"
	All      = "all"
)

// DefaultProfile leaves lua.Options as the engine sets them.
const DefaultProfile = "default"

// WorkloadLimit bounds the workloads of one run.
const WorkloadLimit = 10_000

var (
	// Suites are the values of Selection.Suite.
	Suites = []string{Core, Host, Language, All}
	// Profiles are the values of Selection.Profiles.
	Profiles = []string{DefaultProfile, "small", "growable"}
)

// A Selection is the user's choice of workloads.
type Selection struct {
	// Suite can be a list with commas. When empty, it is all built-in workloads, or none if there are scripts.
	Suite string
	// Filter is a regular expression that names must match. Empty matches all.
	Filter string
	// Scripts are Lua files, or folders of them.
	Scripts     []string
	ScriptFlags ScriptFlags
	// ScriptEntries are more scripts, from the settings file.
	ScriptEntries []ScriptEntry
	// Benchmarks, if there are any, are all that there is to select from.
	Benchmarks []evidence.Workload
	// Profiles, when empty, is the default profile alone.
	Profiles []string
	// Only, if set, is the exact name of the one workload to run.
	Only string
}

// Workloads lists the selection, in the order of the reports. It is never empty.
func (s Selection) Workloads() ([]evidence.Workload, error) {
	filter, err := regexp.Compile(s.Filter)
	if err != nil {
		return nil, fmt.Errorf("--filter takes a regular expression: %w", err)
	}
	offered, err := s.offered()
	if err != nil {
		return nil, err
	}
	if s.Only != "" {
		return s.only(offered)
	}
	chosen := underProfiles(slices.DeleteFunc(offered, func(w evidence.Workload) bool { return !filter.MatchString(w.Name) }),
		s.Profiles)
	switch {
	case len(chosen) == 0:
		return nil, fmt.Errorf("--filter %q matches no selected workload; `embedbench list` shows their names", s.Filter)
	case len(chosen) > WorkloadLimit:
		return nil, fmt.Errorf("%d workloads are over the limit of %d; narrow them with --filter", len(chosen), WorkloadLimit)
	}
	return chosen, nil
}

// only finds one workload by its name. A benchmark needs its package in that only if another has the same name.
func (s Selection) only(offered []evidence.Workload) ([]evidence.Workload, error) {
	if len(s.Benchmarks) == 0 {
		offered = underProfiles(offered, Profiles)
	}
	if at := slices.Index(evidence.Names(offered), s.Only); at >= 0 {
		return offered[at : at+1], nil
	}
	namesakes := slices.DeleteFunc(slices.Clone(s.Benchmarks), func(w evidence.Workload) bool { return w.Base != s.Only })
	if len(namesakes) != 1 {
		return nil, fmt.Errorf("%w (`embedbench list` shows all)", suggest.Unknown("workload", s.Only, evidence.Names(offered)))
	}
	return namesakes, nil
}

// WithProcess adds the workload that weighs a whole process to a selection's workloads,
// whatever its suite or scripts, unless its filter leaves that out.
func (s Selection) WithProcess(chosen []evidence.Workload) []evidence.Workload {
	matches, _ := regexp.MatchString(s.Filter, wholeProcess)
	if !matches || s.Only != "" || len(s.Benchmarks) > 0 ||
		slices.ContainsFunc(chosen, func(w evidence.Workload) bool { return w.Kind == evidence.Process }) {
		return chosen
	}
	process := slices.DeleteFunc(InSuite(Host), func(w evidence.Workload) bool { return w.Kind != evidence.Process })
	builtIn := len(chosen)
	if at := slices.IndexFunc(chosen, func(w evidence.Workload) bool { return w.Kind == evidence.Script }); at >= 0 {
		builtIn = at
	}
	return slices.Insert(chosen, builtIn, underProfiles(process, s.Profiles)...)
}

func (s Selection) offered() ([]evidence.Workload, error) {
	for _, profile := range s.Profiles {
		if err := suggest.Check("profile", profile, Profiles); err != nil {
			return nil, err
		}
	}
	scripts, err := s.findScripts()
	if err == nil && len(s.Benchmarks) > 0 {
		return slices.Clone(s.Benchmarks), nil
	}
	if err != nil || s.Suite == "" && len(scripts) > 0 {
		return scripts, err
	}
	suites := strings.Split(cmp.Or(s.Suite, All), ",")
	for _, suite := range suites {
		if err := suggest.Check("suite", suite, Suites); err != nil {
			return nil, err
		}
	}
	return append(InSuite(suites...), scripts...), nil
}

// InSuite lists the built-in workloads of some of Suites.
func InSuite(suites ...string) (list []evidence.Workload) {
	for _, e := range entries {
		if slices.Contains(suites, e.Suite) || slices.Contains(suites, All) && e.Suite != lifecycleSuite {
			list = append(list, e.workload())
		}
	}
	return list
}

// BuiltIn lists everything that runs without a script, under every profile.
func BuiltIn() []evidence.Workload {
	return append(underProfiles(InSuite(All), Profiles), Lifecycle(Profiles)...)
}

// underProfiles keeps the profiles of each workload side by side.
func underProfiles(plain []evidence.Workload, profiles []string) (all []evidence.Workload) {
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
