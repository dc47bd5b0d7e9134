package cause

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
)

// The causes of a peak that are no function.
const (
	goStacks    = "(goroutine stacks)"
	wholeHeap   = "(the Go heap, in no one function)"
	outsideHeap = "(not found in the Go heap: mapped memory?)"
)

const (
	// leastRest is the smallest part of the measured difference that is reported as having no function.
	leastRest = 0.25
	// mostInSetUp is the part of a cause that must be there when set-up ends, for it to be marked as set-up.
	mostInSetUp = 0.8
)

// A Process is a heap profile from the start of a process, whose Units are 1.
type Process struct {
	Profile
	metric.Memory
}

// Peaks are the profiles of processes that ended after their set-up, and of ones that ran a whole sample.
type Peaks struct{ SetUp, Whole side.Pair[Process] }

// Peak lists the causes of a peak_rss cell's extra memory, largest first. most limits the list.
// Their shares never add up to more than the cell's ratio shows. What no function explains is listed as such.
func Peak(cell evidence.Cell, peaks Peaks, most int) []evidence.Cause {
	if cell.Ratio == nil {
		return nil
	}
	measured, least := (*cell.Ratio-1)**cell.Reference, leastShare**cell.Reference
	candidate, reference := peaks.Whole.Candidate.Memory, peaks.Whole.Reference.Memory
	stacks := within(candidate.Stacks-reference.Stacks, measured)
	heap := within(candidate.Heap-reference.Heap, measured-stacks)
	lax := reference.GCPercent >= 0 && (candidate.GCPercent < 0 || candidate.GCPercent > reference.GCPercent)

	// Set-up is profiled alone too, since the garbage of many units would hide its own.
	keptInSetUp := byFunction(metric.Retained, heapsOf(peaks.SetUp))
	causes := heapCauses(peaks.Whole, keptInSetUp, heap, least, lax)
	early := heapCauses(peaks.SetUp, keptInSetUp, heap, least, lax)
	if totalExtra(early) >= mostInSetUp*totalExtra(causes) {
		causes = early
		for i := range causes {
			causes[i].SetUp = true
		}
	}
	restOfHeap := wholeHeap
	if lax {
		restOfHeap = fmt.Sprintf("(the collector's setting: GOGC=%s)", gogc(candidate.GCPercent))
	}
	rests := []evidence.Cause{
		{Function: restOfHeap, Cost: side.Pair[float64]{Candidate: heap - totalExtra(causes)}},
		{Function: goStacks, Cost: side.Pair[float64]{
			Candidate: reference.Stacks + stacks, Reference: reference.Stacks,
		}},
		{Function: outsideHeap, Cost: side.Pair[float64]{Candidate: measured - heap - stacks}},
	}
	for _, rest := range rests {
		if extraOf(rest) > 0 && extraOf(rest) >= leastRest*measured {
			causes = append(causes, rest)
		}
	}
	slices.SortStableFunc(causes, func(a, b evidence.Cause) int { return cmp.Compare(extraOf(b), extraOf(a)) })
	for i, c := range causes {
		causes[i].Workload, causes[i].Metric = cell.Workload, cell.Metric
		causes[i].Share = new(extraOf(c) / *cell.Reference)
	}
	return causes[:min(len(causes), most)]
}

// heapCauses divides the candidate's extra heap, up to limit bytes, among functions: first by what they keep alive,
// and then by their garbage, unless a lax collector explains that. It leaves out those with under least bytes.
func heapCauses(
	pair side.Pair[Process], keptInSetUp map[string]*function, limit, least float64, lax bool,
) (causes []evidence.Cause) {
	left := within(pair.Candidate.Heap-pair.Reference.Heap, limit)
	profiles := heapsOf(pair)
	live, garbage := byFunction(metric.Retained, profiles), byFunction(metric.Bytes, profiles)
	for name, f := range live {
		garbage[name].Cost.Candidate -= f.Cost.Candidate
		garbage[name].Cost.Reference -= f.Cost.Reference
	}
	liveTotal, garbageTotal := totalCost(live), totalCost(garbage)

	// The collector lets the heap grow to a multiple of what is alive, so a live byte can cost more than one.
	growth := 1.0
	if !lax && pair.Candidate.GCPercent > 0 {
		growth += float64(pair.Candidate.GCPercent) / 100
	}
	kept := divide(live, growth, left)
	for _, amount := range kept {
		left -= amount
	}
	// Only this fraction of all the garbage was in the heap at one time.
	present := within((pair.Candidate.Heap-liveTotal.Candidate)/max(garbageTotal.Candidate, 1), 1)
	if lax {
		present = 0
	}
	dropped := divide(garbage, present, left)

	for _, name := range slices.Sorted(maps.Keys(live)) {
		c := live[name].Cause
		if dropped[name] > kept[name] {
			c.File, c.Line = garbage[name].File, garbage[name].Line
		} else if early := keptInSetUp[name]; early != nil {
			c.SetUp = early.extra() >= mostInSetUp*live[name].extra()
		}
		if extra := kept[name] + dropped[name]; extra >= least {
			c.Cost.Candidate = c.Cost.Reference + extra
			causes = append(causes, c)
		}
	}
	return causes
}

// heapsOf returns the profiles of a pair of processes, in the form that byFunction takes.
func heapsOf(pair side.Pair[Process]) []side.Pair[Profile] {
	return []side.Pair[Profile]{side.Map(pair, func(p Process) Profile {
		p.tick = float64(p.Period) // A sample of this heap profile stands for about so many bytes.
		return p.Profile
	})}
}

// divide gives each function whose extra bytes stand out of the sampling noise weight times those bytes. It scales the
// amounts down to fit limit and the sides' net difference, since bytes that only moved between functions are no cause.
func divide(functions map[string]*function, weight, limit float64) map[string]float64 {
	amounts, total := map[string]float64{}, 0.0
	for name, f := range functions {
		if f.extra() > standardErrors*f.standardError() {
			amounts[name] = f.extra()
			total += f.extra()
		}
	}
	net := totalCost(functions)
	shared := within(weight*min(total, net.Candidate-net.Reference), limit)
	for name := range amounts {
		amounts[name] *= shared / total
	}
	return amounts
}

func totalCost(functions map[string]*function) (total side.Pair[float64]) {
	for _, f := range functions {
		total.Candidate += f.Cost.Candidate
		total.Reference += f.Cost.Reference
	}
	return total
}

func extraOf(c evidence.Cause) float64 { return c.Cost.Candidate - c.Cost.Reference }

func totalExtra(causes []evidence.Cause) (total float64) {
	for _, c := range causes {
		total += extraOf(c)
	}
	return total
}

// within limits an amount to the range from 0 to most.
func within(amount, most float64) float64 { return max(0, min(amount, most)) }

func gogc(percent int) string {
	if percent < 0 {
		return "off"
	}
	return fmt.Sprint(percent)
}
