// Package cause finds the engine functions behind a cost, from both sides' profiles.
package cause

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
)

const (
	hostProgram = "(the host program)"
	goRuntime   = "(the collector and runtime)"
	// neutralPackage stands for the engine's path, so that renamed forks match.
	neutralPackage = "engine"
	// leastShare hides what is too small to matter.
	leastShare = 0.02
)

// A Profile covers so many units of one side's work.
type Profile struct {
	*profile.Profile
	Units int
	// grain is the cost per unit that one tick of a CPU profile stands for. A heap profile is exact.
	grain float64
}

// neutralize renames the engine's functions and files as if every fork had one path.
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
}

type site struct {
	function, file string
	line           int64
}

// siteOf charges a sample to the innermost function of the engine or the worker.
// What that function had the runtime or a library do is its own cost.
func siteOf(sample *profile.Sample) site {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			name := line.Function.Name
			if name, ok := strings.CutPrefix(name, neutralPackage+"/"); ok {
				return site{name, line.Function.Filename, line.Line}
			}
			if strings.HasPrefix(name, "main.") {
				return site{function: hostProgram}
			}
		}
	}
	return site{function: goRuntime}
}

var sampleTypes = map[catalog.Metric]string{
	catalog.CPU: "cpu", catalog.Wall: "cpu",
	catalog.Bytes: "alloc_space", catalog.Allocs: "alloc_objects", catalog.Retained: "inuse_space",
	catalog.LeakedBytes: "inuse_space", catalog.LeakedObjects: "inuse_objects",
}

// costs are a metric's amounts per unit.
func (p Profile) costs(m catalog.Metric) map[site]float64 {
	costs := map[site]float64{}
	if column, err := p.SampleIndexByName(sampleTypes[m]); err == nil {
		for _, sample := range p.Sample {
			costs[siteOf(sample)] += float64(sample.Value[column]) / float64(p.Units)
		}
	}
	return costs
}

func dearestFirst(costs map[site]float64) []site {
	return slices.SortedFunc(maps.Keys(costs), func(a, b site) int {
		return cmp.Or(cmp.Compare(costs[b], costs[a]), cmp.Compare(a.function, b.function), cmp.Compare(a.line, b.line))
	})
}

// Extra lists up to most functions in which the candidate spends more, largest first.
// Functions are matched by name, since an edit moves lines.
func Extra(workload string, m catalog.Metric, profiles side.Pair[Profile], most int) (causes []evidence.Cause) {
	byFunction := map[string]*evidence.Cause{}
	var whole side.Pair[float64]
	for _, of := range side.Both {
		costs := profiles.Of(of).costs(m)
		for _, at := range dearestFirst(costs) {
			if byFunction[at.function] == nil {
				byFunction[at.function] = &evidence.Cause{Workload: workload, Metric: m, Function: at.function, File: at.file, Line: at.line}
			}
			*byFunction[at.function].Cost.At(of) += costs[at]
			*whole.At(of) += costs[at]
		}
	}
	extra := func(c evidence.Cause) float64 { return c.Cost.Candidate - c.Cost.Reference }
	for _, c := range byFunction {
		// A count of ticks varies by about its square root.
		noise := math.Sqrt(c.Cost.Candidate*profiles.Candidate.grain + c.Cost.Reference*profiles.Reference.grain)
		if extra(*c) < max(leastShare*whole.Reference, 3*noise, 0.01) {
			continue
		}
		if whole.Reference > 0 {
			c.Share = new(extra(*c) / whole.Reference)
		}
		causes = append(causes, *c)
	}
	slices.SortFunc(causes, func(a, b evidence.Cause) int {
		return cmp.Or(cmp.Compare(extra(b), extra(a)), cmp.Compare(a.Function, b.Function))
	})
	return causes[:min(len(causes), most)]
}

// Kept lists up to most places in the engine whose allocations outlived their units.
func Kept(workload string, m catalog.Metric, heap Profile, most int) (causes []evidence.Cause) {
	objects, bytes, ranked := heap.costs(catalog.LeakedObjects), heap.costs(catalog.LeakedBytes), heap.costs(m)
	sites := slices.DeleteFunc(dearestFirst(ranked), func(at site) bool { return at.file == "" || ranked[at] == 0 })
	for _, at := range sites[:min(len(sites), most)] {
		if ranked[at] >= leastShare*ranked[sites[0]] {
			causes = append(causes, evidence.Cause{
				Workload: workload, Metric: m, Function: at.function, File: at.file, Line: at.line, Objects: objects[at], Bytes: bytes[at],
			})
		}
	}
	return causes
}
