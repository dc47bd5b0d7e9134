package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/workload"
)

// The suites.
const (
	Core = "core"
	Host = "host"
	// Language has the growth workloads too.
	Language = "language"
	Server   = "server"
	All      = "all"
)

// DefaultProfile leaves lua.Options as the engine sets them.
const DefaultProfile = "default"

// WorkloadLimit bounds the workloads of one run.
const WorkloadLimit = 10_000

var (
	// Suites are the values of Selection.Suite.
	Suites = []string{Core, Host, Language, Server, All}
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
	// Profiles, when empty, is the default profile alone.
	Profiles []string
	// Only, if set, is the exact name of the one workload to run.
	Only string
	// Process adds the workload that measures a whole process's memory. Lifecycle adds the lifecycle suite.
	Process, Lifecycle bool
}

// Selected has the chosen Workloads, in report order, and those that were Offered before filtering.
type Selected struct{ Workloads, Offered []workload.Workload }

// Select chooses among the built-in workloads and the user's scripts. An empty selection is an error.
func (s Selection) Select() (Selected, error) {
	offered, err := s.offered()
	if err != nil {
		return Selected{}, err
	} else if s.Only != "" {
		return s.Among(underProfiles(offered, Profiles))
	}
	selected, err := s.Among(underProfiles(offered, s.Profiles))
	if s.Process && err == nil {
		selected.Workloads = s.withProcess(selected.Workloads)
	}
	if s.Lifecycle {
		selected.Workloads = append(selected.Workloads, underProfiles(InSuite(lifecycleSuite), s.Profiles)...)
	}
	return selected, err
}

// Among applies Filter or Only to some workloads. Only may leave out a benchmark's package, if no other has that name.
func (s Selection) Among(offered []workload.Workload) (Selected, error) {
	filter, err := regexp.Compile(s.Filter)
	if err != nil {
		return Selected{}, fmt.Errorf("--filter takes a regular expression: %w", err)
	}
	names := workload.Names(offered)
	isExact := slices.Contains(names, s.Only)
	chosen := slices.DeleteFunc(slices.Clone(offered), func(w workload.Workload) bool {
		if s.Only != "" {
			return w.Name != s.Only && (isExact || w.Base != s.Only)
		}
		return !filter.MatchString(strings.TrimSuffix(w.Name, "@"+cmp.Or(w.Profile, DefaultProfile)))
	})
	switch {
	case s.Only != "" && len(chosen) != 1:
		err = fmt.Errorf("%w (`embedbench list` shows all)", suggest.Unknown("workload", s.Only, names))
	case len(chosen) == 0:
		err = fmt.Errorf("--filter %q matches no selected workload; `embedbench list` shows their names", s.Filter)
	case len(chosen) > WorkloadLimit:
		err = fmt.Errorf("%d workloads are over the limit of %d; narrow them with --filter", len(chosen), WorkloadLimit)
	}
	return Selected{chosen, offered}, err
}

// withProcess adds the wholeProcess workload to chosen, whatever the suite, unless the filter excludes it.
func (s Selection) withProcess(chosen []workload.Workload) []workload.Workload {
	matches, _ := regexp.MatchString(s.Filter, wholeProcess)
	if !matches || slices.ContainsFunc(chosen, func(w workload.Workload) bool { return w.Kind == workload.Process }) {
		return chosen
	}
	process := slices.DeleteFunc(InSuite(Host), func(w workload.Workload) bool { return w.Kind != workload.Process })
	builtIn := len(chosen)
	if at := slices.IndexFunc(chosen, func(w workload.Workload) bool { return w.Kind == workload.Script }); at >= 0 {
		builtIn = at
	}
	return slices.Insert(chosen, builtIn, underProfiles(process, s.Profiles)...)
}

func (s Selection) offered() ([]workload.Workload, error) {
	for _, profile := range s.Profiles {
		if err := suggest.Check("profile", profile, Profiles); err != nil {
			return nil, err
		}
	}
	scripts, err := s.findScripts()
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
func InSuite(suites ...string) (list []workload.Workload) {
	for _, e := range entries {
		if slices.Contains(suites, e.Suite) || slices.Contains(suites, All) && e.Suite != lifecycleSuite {
			list = append(list, e.workload())
		}
	}
	return list
}

// BuiltIn lists everything that runs without a script, under every profile.
func BuiltIn() []workload.Workload {
	return underProfiles(InSuite(All, lifecycleSuite), Profiles)
}

// underProfiles returns a variant of each workload for each profile, with a workload's variants adjacent.
func underProfiles(plain []workload.Workload, profiles []string) (all []workload.Workload) {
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
