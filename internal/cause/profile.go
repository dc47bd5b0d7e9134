// Package cause finds the engine functions behind a cost, from both sides' profiles.
package cause

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
)

const (
	hostProgram = "(the host program)"
	goRuntime   = "(the collector and runtime)"
	// neutralPackage stands for the engine's path, so that renamed forks match.
	neutralPackage = "engine"
	// tinyBlock is the size of the blocks into which Go packs small objects without pointers.
	tinyBlock = 16
)

// A Profile is a pprof profile of one side, over a known number of units.
type Profile struct {
	*profile.Profile
	// CPUTime is the CPU time of the whole process, in nanoseconds.
	CPUTime float64
	// Units is how many were profiled.
	Units float64
	// hostModule is the path of the module whose benchmark was profiled, or empty for other workloads.
	hostModule string
	// tick is the CPU time per unit that one sample of a CPU profile stands for. It is 0 for an exact heap
	// profile, and bytes for a sampled one that Peak reads.
	tick float64
	// unrecorded is the number of allocations per unit that a heap profile missed.
	unrecorded float64
	// setUp, if not nil, is a CPU profile of what precedes the interval.
	setUp *Profile
}

// WithSetUp adds the profile of a process's set-up to that of its interval.
func (p Profile) WithSetUp(setUp Profile) Profile {
	p.CPUTime += setUp.CPUTime * p.Units / setUp.Units
	p.setUp = &setUp
	return p
}

// Parse reads a worker's profile of the given number of units. totals has the process's CPU
// time, and for a heap profile the exact number of allocations.
func Parse(data []byte, of *evidence.Worker, units int, totals metric.Totals) (Profile, error) {
	return parse([][]byte{data}, of, units, totals)
}

// ParseSetUps joins the CPU profiles of several set-ups, which took cpuNS together. Each is spread over the units of a
// sample, as the cpu metric spreads it.
func ParseSetUps(files [][]byte, of *evidence.Worker, units int, cpuNS int64) (Profile, error) {
	return parse(files, of, len(files)*units, metric.Totals{CPUNS: cpuNS})
}

func parse(files [][]byte, of *evidence.Worker, units int, totals metric.Totals) (Profile, error) {
	p := Profile{CPUTime: float64(totals.CPUNS), Units: float64(units), hostModule: of.HostModule.Module}
	for _, data := range files {
		parsed, err := profile.ParseData(data)
		if err == nil && p.Profile != nil {
			parsed, err = profile.Merge([]*profile.Profile{p.Profile, parsed})
		}
		if err != nil {
			return Profile{}, fmt.Errorf("a worker's profile is broken: %w", err)
		}
		p.Profile = parsed
	}
	p.neutralize(cmp.Or(of.HostModule.EnginePackage, of.Engine.Package))
	count := 0.0
	for _, sample := range p.Sample {
		count += float64(sample.Value[0])
	}
	if _, err := p.SampleIndexByName(metric.CPU.Spec().Profile); err != nil {
		p.FilterSamplesByName(nil, heapPadding, nil, nil)
		p.unrecorded = max(float64(totals.Allocs)-count, 0) / p.Units
		return p, nil
	}
	if count == 0 { // It was too brief for a sample, but its time still belongs in the whole.
		p.Sample = []*profile.Sample{{Value: []int64{1, p.Period}}}
	}
	// A kernel delivers fewer samples than were asked for, so each stands for its share of the measured time.
	tick := p.CPUTime / max(count, 1)
	p.tick = tick / p.Units
	return p, p.ScaleN([]float64{1, tick / float64(p.Period)})
}

// Merge joins profiles of one kind into one, for go tool pprof.
func Merge(profiles []Profile) (*profile.Profile, error) {
	var plain []*profile.Profile
	for _, p := range profiles {
		plain = append(plain, p.Profile)
	}
	return profile.Merge(plain)
}

// neutralize renames the engine's functions and files as if every fork had one path.
// It also drops addresses, which differ between layouts, and the harness's own allocations.
func (p Profile) neutralize(enginePackage string) {
	// Symbols escape the dots in the last element of a package's path.
	parent, last := path.Split(enginePackage)
	own := parent + strings.ReplaceAll(last, ".", "%2e") + "."
	for _, f := range p.Function {
		if name, ok := strings.CutPrefix(f.Name, own); ok {
			f.Name, f.Filename = neutralPackage+"/lua."+name, path.Base(f.Filename)
		} else if name, ok := strings.CutPrefix(f.Name, enginePackage+"/"); ok {
			folder, _, _ := strings.Cut(name, ".")
			f.Name, f.Filename = neutralPackage+"/"+name, path.Join(folder, path.Base(f.Filename))
		}
		f.SystemName = f.Name
	}
	for _, location := range p.Location {
		location.Address = 0
	}
	p.FilterSamplesByName(nil, tinyShifter, nil, nil)
}

var (
	tinyShifter = regexp.MustCompile(`/harness\.\(\*tinyShifter\)`)
	// heapPadding matches the harness's stand-ins for the garbage of a program that has run for a while.
	heapPadding = regexp.MustCompile(`/harness\.(touchHeap|Stagger)$`)
)

// A site is a line of a function. One outside the engine has only a name.
type site struct {
	function, file string
	line           int64
}

// siteOf charges a sample to the innermost function of the engine, the worker or the host.
// Time or memory spent below it, in the runtime or the standard library, counts as its own.
func (p Profile) siteOf(sample *profile.Sample) site {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			name := line.Function.Name
			if name, ok := strings.CutPrefix(name, neutralPackage+"/"); ok {
				return site{name, line.Function.Filename, line.Line}
			}
			if strings.HasPrefix(name, "main.") || strings.Contains(name, "/embedworkload/") {
				return site{function: hostProgram}
			}
			if short, ok := p.hostFunction(name); ok {
				return site{short, path.Base(line.Function.Filename), line.Line}
			}
		}
	}
	return site{function: goRuntime}
}

// qualifiedName splits a function's name into the folders above its package, the package, a major version, and the rest.
var qualifiedName = regexp.MustCompile(`^((?:[^/\[(]+/)*?)([^/.]+)(/v\d+)?(\.[^/]*(?:\[.*)?)$`)

// hostFunction shortens the name of a function of the host module, or of a module that it depends on.
func (p Profile) hostFunction(name string) (short string, ok bool) {
	parts := qualifiedName.FindStringSubmatch(name)
	if p.hostModule == "" || parts == nil {
		return "", false
	}
	// Outside the standard library, a path starts with a domain name or with that of the host module.
	first, _, _ := strings.Cut(parts[1]+strings.TrimSuffix(parts[2], "_test"), "/")
	hostFirst, _, _ := strings.Cut(p.hostModule, "/")
	return parts[2] + parts[4], strings.Contains(first, ".") || first == hostFirst
}

// costs are a metric's amounts per unit.
func (p Profile) costs(m metric.Metric) map[site]float64 {
	return p.costsWhere(m, func(*profile.Sample) bool { return true })
}

// blocks counts the 16-byte allocations per unit. Each may hold several tiny objects.
func (p Profile) blocks() map[site]float64 {
	return p.costsWhere(metric.Allocs, func(s *profile.Sample) bool { return slices.Contains(s.NumLabel["bytes"], tinyBlock) })
}

func (p Profile) costsWhere(m metric.Metric, keep func(*profile.Sample) bool) map[site]float64 {
	costs := map[site]float64{}
	column := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Type == m.Spec().Profile })
	for _, sample := range p.Sample {
		if column >= 0 && keep(sample) {
			costs[p.siteOf(sample)] += float64(sample.Value[column]) / p.Units
		}
	}
	return costs
}
