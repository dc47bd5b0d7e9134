package cause

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
)

const (
	// leastShare is the smallest extra cost that is reported, as a share of the reference's whole cost.
	leastShare = 0.02
	// standardErrors is how far a function's extra CPU time must stand out of its noise.
	// Of the few dozen functions in a profile, one does so by chance in about one run of a hundred.
	standardErrors = 3.5
)

func costliestFirst(costs map[site]float64) []site {
	return slices.SortedFunc(maps.Keys(costs), func(a, b site) int {
		return cmp.Or(cmp.Compare(costs[b], costs[a]), cmp.Compare(a.function, b.function), cmp.Compare(a.line, b.line))
	})
}

// A function is one function's cost per unit, over all the pairs of profiles.
type function struct {
	evidence.Cause
	// differences has the candidate's extra cost in each pair.
	differences []float64
	// samplingVariance is the variance of the mean difference from CPU sampling alone, taking counts as Poisson.
	samplingVariance float64
}

func (f *function) extra() float64 { return extraOf(f.Cause) }

// standardError is the standard error of extra, from the spread between pairs. It is at least the sampling error.
func (f *function) standardError() float64 {
	variance := f.samplingVariance
	if count := float64(len(f.differences)); count > 1 {
		variance = max(variance, stat.Variance(f.differences, nil)/count)
	}
	return math.Sqrt(variance)
}

// byFunction adds the profiles up. Functions are matched by name, since an edit moves lines.
// Each is given the position of its costliest line.
func byFunction(m metric.Metric, pairs []side.Pair[Profile]) map[string]*function {
	functions, count := map[string]*function{}, float64(len(pairs))
	for _, of := range side.Both {
		sign := side.Pair[float64]{Candidate: 1, Reference: -1}.Of(of)
		lines := map[site]float64{}
		for i, pair := range pairs {
			for at, cost := range pair.Of(of).costs(m) {
				f := functions[at.function]
				if f == nil {
					f = &function{
						Metric: m, Function: at.function, differences: make([]float64, len(pairs)),
					}
					functions[at.function] = f
				}
				*f.Cost.At(of) += cost / count
				f.differences[i] += sign * cost
				f.samplingVariance += cost * pair.Of(of).tick / (count * count)
				lines[at] += cost
			}
		}
		for _, at := range costliestFirst(lines) {
			if f := functions[at.function]; f.File == "" {
				f.File, f.Line = at.file, at.line
			}
		}
	}
	return functions
}

// setUpFunctions is byFunction for the pairs' profiles of set-up. It is empty if they have none.
func setUpFunctions(m metric.Metric, pairs []side.Pair[Profile]) map[string]*function {
	var setUps []side.Pair[Profile]
	for _, pair := range pairs {
		if pair.Candidate.setUp != nil {
			setUps = append(setUps, side.Map(pair, func(p Profile) Profile { return *p.setUp }))
		}
	}
	functions := byFunction(m, setUps)
	for _, f := range functions {
		f.SetUp = true
	}
	return functions
}

// addUnrecorded corrects for tiny objects, which a heap profile records only once per 16-byte block.
// It divides the candidate's extra unrecorded objects among functions in proportion to their extra blocks.
func addUnrecorded(functions map[string]*function, heaps side.Pair[Profile]) {
	missed, extraBlocks := heaps.Candidate.unrecorded-heaps.Reference.unrecorded, map[string]float64{}
	for at, count := range heaps.Candidate.blocks() {
		extraBlocks[at.function] += count
	}
	for at, count := range heaps.Reference.blocks() {
		extraBlocks[at.function] -= count
	}
	total := 0.0
	for _, count := range extraBlocks {
		total += max(count, 0)
	}
	for name, count := range extraBlocks {
		if count > 0 && missed > 0 {
			functions[name].Cost.Candidate += missed * count / total
		}
	}
}

// Extra lists the functions in which the candidate spends significantly more, largest first. most limits the list.
//
// measured is the candidate's extra cost as a share of the reference's, from outside the profiles,
// or +Inf if the profiles are exact. The causes' shares never add up to more than that, or than the
// profiles' own difference: cost that has only moved from one function to another is no cause.
// The same holds for set-up and for the interval, each on its own.
func Extra(workload string, m metric.Metric, pairs []side.Pair[Profile], measured float64, most int) []evidence.Cause {
	return extraCosts(workload, m, pairs, side.Reference, measured, most)
}

// Saved is Extra for the functions in which the candidate spends less. measured is positive, and the shares are negative.
func Saved(workload string, m metric.Metric, pairs []side.Pair[Profile], measured float64, most int) []evidence.Cause {
	var swapped []side.Pair[Profile]
	for _, pair := range pairs {
		swapped = append(swapped, pair.Swapped())
	}
	causes := extraCosts(workload, m, swapped, side.Candidate, measured, most)
	for i, c := range causes {
		if causes[i].Cost = c.Cost.Swapped(); c.Share != nil {
			*c.Share = -*c.Share
		}
	}
	return causes
}

// extraCosts implements Extra and Saved. Shares are relative to the whole cost of the side base.
func extraCosts(
	workload string, m metric.Metric, pairs []side.Pair[Profile], base side.Side, measured float64, most int,
) (causes []evidence.Cause) {
	functions := byFunction(m, pairs)
	whole := 0.0
	if m == metric.Allocs {
		addUnrecorded(functions, pairs[0])
		whole = pairs[0].Of(base).unrecorded
	}
	ranked := slices.AppendSeq(slices.Collect(maps.Values(functions)), maps.Values(setUpFunctions(m, pairs)))
	// unexplainedIn divides unexplained between set-up (true) and the interval (false).
	unexplained, unexplainedIn := 0.0, map[bool]float64{}
	for _, f := range ranked {
		whole += f.Cost.Of(base)
		unexplained += f.extra()
		unexplainedIn[f.SetUp] += f.extra()
	}
	if whole > 0 {
		unexplained = min(unexplained, measured*whole)
	}
	slices.SortStableFunc(ranked, func(a, b *function) int {
		return cmp.Or(cmp.Compare(b.extra(), a.extra()), cmp.Compare(a.Function, b.Function))
	})
	for _, f := range ranked {
		extra := min(f.extra(), unexplained, unexplainedIn[f.SetUp])
		if len(causes) == most {
			break
		}
		if extra < max(leastShare*whole, 0.01) || f.extra() < standardErrors*f.standardError() {
			continue
		}
		unexplained -= extra
		unexplainedIn[f.SetUp] -= extra
		f.Workload = workload
		if whole > 0 {
			f.Share = new(extra / whole)
		}
		causes = append(causes, f.Cause)
	}
	return causes
}

// Kept lists the places whose allocations outlived their units, largest first. most limits the list.
func Kept(workload string, m metric.Metric, heap Profile, most int) (causes []evidence.Cause) {
	objects, bytes, ranked := heap.costs(metric.LeakedObjects), heap.costs(metric.LeakedBytes), heap.costs(m)
	sites := slices.DeleteFunc(costliestFirst(ranked), func(at site) bool { return at.file == "" || ranked[at] == 0 })
	for _, at := range sites[:min(len(sites), most)] {
		if ranked[at] >= leastShare*ranked[sites[0]] {
			causes = append(causes, evidence.Cause{
				Workload: workload, Metric: m, Function: at.function, File: at.file, Line: at.line, Objects: objects[at],
				Bytes: bytes[at],
			})
		}
	}
	return causes
}
