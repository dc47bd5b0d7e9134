package evidence

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// This file checks each record against the policy and the records before it.
// Package audit has the checks that depend on the rule.

func (p Policy) addTo(r *Run) error {
	const otherRelease = "use the release that wrote the evidence"
	switch {
	case p.Schema != Schema:
		return fmt.Errorf("the evidence has schema %d and this embedbench reads %d; %s", p.Schema, Schema, otherRelease)
	case p.SuiteProtocol != SuiteProtocol:
		return fmt.Errorf("the suite protocol is %d, not %d", p.SuiteProtocol, SuiteProtocol)
	case p.Workers.Candidate == nil:
		return errors.New("the provenance has no candidate")
	case p.Shard != nil && (p.Shard.Index < 1 || p.Shard.Index > p.Shard.Count):
		return fmt.Errorf("there is no shard %d/%d", p.Shard.Index, p.Shard.Count)
	}
	byName, list := map[string]*Series{}, []*Series{}
	for _, w := range p.Workloads {
		if byName[w.Name] != nil {
			return fmt.Errorf("the workload %q is repeated", w.Name)
		}
		if w.Kind.Spec().Kind == "" || len(w.Metrics) == 0 {
			return fmt.Errorf("the workload %q has no metrics, or the unknown kind %q; %s", w.Name, w.Kind, otherRelease)
		}
		for _, m := range w.Metrics {
			if !slices.Contains(metric.Gateable(), m) {
				return fmt.Errorf("unknown metric %q; %s", m, otherRelease)
			}
		}
		byName[w.Name] = &Series{Workload: w}
		if long := w.Long; w.Shared && (long == nil || long.Only) || long != nil && min(w.Units, long.Units) < 1 {
			return fmt.Errorf("the workload %q lacks its long samples", w.Name)
		} else if long != nil && !long.Only {
			byName[w.Name].Late = &Series{Workload: w.AsLong()}
		}
		list = append(list, byName[w.Name])
	}
	r.Policy, r.Series, r.byName = p, list, byName
	return nil
}

func (l Layout) addTo(r *Run) error {
	layouts := r.Layouts.At(l.Side)
	fromSeed := !r.Policy.Rule.FreshLayouts || l.Seed == r.Policy.Seed.Layout(l.Side, l.Number)
	if !slices.Contains(side.Both[:], l.Side) || l.Number != len(*layouts)+1 || !fromSeed {
		return fmt.Errorf("the %s layout %d is not the next that the seed gives", l.Side, l.Number)
	}
	*layouts = append(*layouts, l)
	return nil
}

func (s Sample) check(r *Run, series *Series) (err error) {
	fits := s.Units <= workload.UnitLimit && (series.Units == 0 || s.Units == series.Units)
	if series.IsLong() {
		fits = s.Units <= workload.LongStretch*series.Units
	}
	switch next := len(series.Samples.Of(s.Side)) + 1; {
	case s.Round != next:
		err = fmt.Errorf("round %d comes where round %d should", s.Round, next)
	case s.Units < 1 || !fits:
		err = fmt.Errorf("the sample has %d units and the policy %d", s.Units, series.Units)
	case s.Impossible() || slices.ContainsFunc(s.Batches, Batch.Impossible):
		err = errors.New("a total is negative")
	case r.Policy.Rule.FreshLayouts && s.LayoutNumber() > len(r.Layouts.Of(s.Side)):
		err = fmt.Errorf("round %d has no layout", s.Round)
	case s.GCMode != series.GCMode:
		err = fmt.Errorf("gc_mode is %q, but the workload's is %q", s.GCMode, series.GCMode)
	default:
		return nil
	}
	return fmt.Errorf("%s, %s: %w", s.Side, s.Workload, err)
}

func (s Sample) addTo(r *Run) error {
	series, err := r.seriesOf(s.Workload, s.Side)
	if err != nil {
		return err
	}
	return s.addToSeries(r, series)
}

// addToSeries checks a sample against a series, and adds it.
func (s Sample) addToSeries(r *Run, series *Series) error {
	if err := s.check(r, series); err != nil {
		return err
	}
	if err := r.CheckChecksums(series, s); err != nil {
		return err
	}
	if r.Policy.Workers.Reference != nil {
		if err := r.advancePair(series, s); err != nil {
			return fmt.Errorf("%s, %s: %w", s.Side, s.Workload, err)
		}
	}
	*series.Samples.At(s.Side) = append(series.Samples.Of(s.Side), s)
	return nil
}

// ScriptAdvice tells the user what to do when a script's results cannot be compared.
const ScriptAdvice = "keep clocks, addresses and the order of pairs() out of what it returns and prints, " +
	"or pass --ignore-script-output to gate it unchecked"

// CheckChecksums refuses new samples whose checksums differ from each other's, or from the series'.
// The runner has already checked a built-in workload's checksum against its known value.
func (r *Run) CheckChecksums(series *Series, samples ...Sample) error {
	if series.Kind == workload.Script && r.Policy.Rule.IgnoreScriptOutput {
		return nil
	}
	for i, s := range samples {
		own, other := series.Samples.Of(s.Side), series.Samples.Of(s.Side.Other())
		for _, earlier := range slices.Concat(own[:min(len(own), 1)], other[:min(len(other), 1)], samples[:min(i, 1)]) {
			switch {
			case earlier.Checksum == s.Checksum || earlier.Units != s.Units:
			case series.Kind != workload.Script:
				return fmt.Errorf("%s, %s: wrong checksum: %d, where an earlier sample has %d", s.Side, s.Workload,
					s.Checksum, earlier.Checksum)
			case earlier.Side == s.Side:
				return fmt.Errorf("the script %s disagrees with itself on the %s; %s", s.Workload, s.Side, ScriptAdvice)
			default:
				return fmt.Errorf("the script %s gives different results on the two engines within %d units; "+
					"if it is the script that varies, %s", s.Workload, s.Units, ScriptAdvice)
			}
		}
	}
	return nil
}

func (r *Run) advancePair(series *Series, s Sample) error {
	if r.open == nil {
		if s.Side != r.Policy.Seed.Sides(s.Workload, s.Round)[0] {
			return errors.New("the pair is out of the order that the seed gives")
		}
		r.open, r.openSeries = &s, series
		return nil
	}
	if r.openSeries != series || r.open.Side == s.Side || r.open.Layout != s.Layout {
		return fmt.Errorf("the sample does not complete the pair of %s", r.open.Workload)
	}
	r.open = nil
	series.PairLines = append(series.PairLines, r.Line)
	return nil
}

func (s LeakSample) addTo(r *Run) error {
	series, err := r.seriesOf(s.Workload, s.Side)
	if err != nil {
		return err
	}
	set := &series.Screening
	if s.Confirming {
		set = &series.Confirming
	}
	differs := func(earlier LeakSample) bool {
		if earlier.Units != s.Units {
			return s.Confirming || earlier.Side == s.Side // The reference's screening can be shorter.
		}
		return series.Kind != workload.Script && !earlier.OfLongRun && !s.OfLongRun && earlier.Checksum != s.Checksum
	}
	if s.Units < 1 || len(set.Of(s.Side)) == LeakSamples ||
		slices.ContainsFunc(slices.Concat(set.Candidate, set.Reference), differs) {
		return fmt.Errorf("%s: the leak sample does not fit those before it", s.Workload)
	}
	*set.At(s.Side) = append(set.Of(s.Side), s)
	return nil
}

func (s CacheSample) addTo(r *Run) error {
	series, err := r.seriesOf(s.Workload, s.Side)
	if err != nil {
		return err
	}
	confirmed := len(series.Confirming.Of(s.Side)) == LeakSamples
	// A longer sample takes the place of an earlier one.
	if earlier := series.Cache.Of(s.Side); !confirmed || earlier != nil && earlier.Units >= s.Units || min(s.Units, len(s.Early), len(s.Late)) < 1 {
		return fmt.Errorf("%s: the cache sample does not fit the leak samples before it", s.Workload)
	}
	*series.Cache.At(s.Side) = &s
	return nil
}

func (f Failure) addTo(r *Run) error {
	if f.Workload == "" || f.Error == "" {
		return errors.New("a failure must name its workload and its error")
	}
	if series := r.byName[f.Workload]; series != nil {
		series.Failed = true
	}
	r.Failures = append(r.Failures, f)
	return nil
}

func (c Cause) addTo(r *Run) error {
	if _, err := r.seriesOf(c.Workload, side.Candidate); err != nil {
		return err
	}
	r.Causes = append(r.Causes, c)
	return nil
}

func (s Summary) addTo(r *Run) error {
	next := len(r.Summaries)
	if next == len(r.Series) || r.Series[next].Name != s.Workload {
		return fmt.Errorf("the summary of %q is out of order", s.Workload)
	}
	series := r.Series[next]
	least := r.Policy.Rule.LeastPairs(series.Workload)
	if !series.Failed && (series.Taken() < least || len(series.Samples.Candidate) == 0) {
		return fmt.Errorf("%s has %d pairs, fewer than the policy's %d", s.Workload, series.Taken(), least)
	}
	if !series.Failed && series.Late != nil && series.Late.Taken() == 0 {
		return fmt.Errorf("%s has no long pair", s.Workload)
	}
	r.Summaries, r.SummaryLines = append(r.Summaries, s), append(r.SummaryLines, r.Line)
	return nil
}

func (c Completion) addTo(r *Run) error {
	switch {
	case len(r.Failures) > 0:
		return errors.New("a completion follows a failure")
	case len(r.Summaries) != len(r.Series):
		return fmt.Errorf("%d summaries precede the completion, not %d", len(r.Summaries), len(r.Series))
	case c.SHA256 != r.Policy.Digests():
		return errors.New("the workers' digests at the end differ from the policy's")
	case !maps.Equal(c.Samples, r.SampleCounts()):
		return errors.New("the completion's sample counts differ from the samples")
	}
	r.Completion = &c
	return nil
}

func (s LongSample) addTo(r *Run) error {
	series, err := r.seriesOf(s.Workload, s.Side)
	if err != nil {
		return err
	} else if series.Late == nil {
		return fmt.Errorf("the policy has no long samples of %q", s.Workload)
	}
	return s.addToSeries(r, series.Late)
}
