package evidence

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/schedule"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// LeakSamples is the number of samples on each side in one set of leak samples.
const LeakSamples = 3

func (p Policy) addTo(r *Run) error {
	switch kind := p.Rule.Kind; {
	case p.Schema != Schema:
		return fmt.Errorf("the evidence has schema %d and this embedbench reads %d; use the release that wrote it", p.Schema, Schema)
	case p.SuiteProtocol != catalog.SuiteProtocol:
		return fmt.Errorf("the suite protocol is %d, not %d", p.SuiteProtocol, catalog.SuiteProtocol)
	case kind != Sequential && kind != Fixed && kind != Absolute:
		return fmt.Errorf("unknown rule %q", kind)
	case p.Workers.Candidate == nil || (p.Workers.Reference == nil) != (kind == Absolute):
		return errors.New("the provenance does not have the sides that the rule needs")
	case kind == Fixed && (p.Rule.Samples != 2*p.Rule.Pairs*len(p.Workloads) || p.Rule.Summaries != len(p.Workloads)):
		return errors.New("the expected record counts do not fit the workloads and runs")
	case p.Shard != nil && (p.Shard.Index < 1 || p.Shard.Index > p.Shard.Count):
		return fmt.Errorf("there is no shard %d/%d", p.Shard.Index, p.Shard.Count)
	}
	byName, list := map[string]*Series{}, []*Series{}
	for _, w := range p.Workloads {
		mode := w.Entry().GCMode
		if w.IsScript() {
			mode = catalog.GCAutomatic
		}
		switch {
		case mode == "":
			return fmt.Errorf("unknown workload %q; use the release that wrote the evidence", w.Base)
		case mode != w.GCMode || byName[w.Name] != nil:
			return fmt.Errorf("the workload %q is repeated or has the wrong gc_mode", w.Name)
		}
		byName[w.Name] = &Series{Workload: w}
		list = append(list, byName[w.Name])
	}
	r.Policy, r.Series, r.byName = p, list, byName
	r.queue = r.Shuffled(0, list)
	return nil
}

// Shuffled puts series in the order of a round. The fixed rule has one order, that of round 0.
func (r *Run) Shuffled(round int, list []*Series) []*Series {
	return schedule.Shuffle(r.Policy.Seed, round, list, func(s *Series) string { return s.Name })
}

func (l Layout) addTo(r *Run) error {
	layouts := r.Layouts.At(l.Side)
	if !slices.Contains(side.Both[:], l.Side) || l.Round != len(*layouts)+1 || l.Seed != r.Policy.Seed.Layout(l.Side, l.Round) {
		return fmt.Errorf("the %s layout of round %d is not the next that the seed gives", l.Side, l.Round)
	}
	*layouts = append(*layouts, l)
	return nil
}

// check covers what is true of every sample, judged or retaken.
func (s Sample) check(r *Run) (*Series, error) {
	series, err := r.seriesOf(s.Workload, s.Side)
	if err != nil {
		return nil, err
	}
	switch next := len(series.Samples.Of(s.Side)) + 1; {
	case s.Round != next:
		err = fmt.Errorf("round %d comes where round %d should", s.Round, next)
	case series.Units != 0 && s.Units != series.Units:
		err = fmt.Errorf("the sample has %d units and the policy %d", s.Units, series.Units)
	case min(s.CPUNS, s.WallNS, s.WaitNS, s.SlowedNS, s.Bytes, s.Allocs) < 0 || slices.ContainsFunc(s.Batches, worker.Batch.Impossible):
		err = errors.New("a total is negative")
	case r.Policy.Rule.FreshLayouts && s.Round > len(r.Layouts.Of(s.Side)):
		err = fmt.Errorf("round %d has no layout", s.Round)
	default:
		err = series.Verify(s.GCMode, s.Units, s.Checksum)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, %s: %w", s.Side, s.Workload, err)
	}
	return series, nil
}

func (s Sample) addTo(r *Run) error {
	series, err := s.check(r)
	if err != nil {
		return err
	}
	if err := r.checkScriptResult(series, s); err != nil {
		return err
	}
	if r.Policy.Rule.Kind != Absolute {
		if err := r.advancePair(series, s); err != nil {
			return fmt.Errorf("%s, %s: %w", s.Side, s.Workload, err)
		}
	}
	*series.Samples.At(s.Side) = append(series.Samples.Of(s.Side), s)
	return nil
}

// ScriptAdvice is the way out when a script's results cannot be compared.
const ScriptAdvice = "keep clocks, addresses and the order of pairs() out of what it returns and prints, " +
	"or pass --ignore-script-output to gate it unchecked"

func (r *Run) checkScriptResult(series *Series, s Sample) error {
	if !series.IsScript() || r.Policy.Rule.IgnoreScriptOutput {
		return nil
	}
	if own := series.Samples.Of(s.Side); len(own) > 0 && own[0].Checksum != s.Checksum {
		return fmt.Errorf("the script %s disagrees with itself on the %s; %s", s.Workload, s.Side, ScriptAdvice)
	}
	if other := series.Samples.Of(s.Side.Other()); len(other) > 0 && other[0].Checksum != s.Checksum {
		return fmt.Errorf("the script %s gives different results on the two engines within %d units; if it is the script that varies, %s",
			s.Workload, s.Units, ScriptAdvice)
	}
	return nil
}

func (r *Run) advancePair(series *Series, s Sample) error {
	rule := r.Policy.Rule
	if rule.Kind == Fixed && (len(r.queue) == 0 || r.queue[0] != series) {
		return errors.New("the workload is out of the order that the seed gives")
	}
	if r.open == nil {
		if s.Side != r.Policy.Seed.Sides(s.Workload, s.Round)[0] {
			return errors.New("the pair is out of the order that the seed gives")
		}
		r.open = &s
		return nil
	}
	if r.open.Workload != s.Workload || r.open.Side == s.Side {
		return fmt.Errorf("the sample does not complete the pair of %s", r.open.Workload)
	}
	r.open = nil
	series.PairLines = append(series.PairLines, r.Line)
	if rule.Kind == Fixed && s.Round == rule.Pairs {
		r.queue = r.queue[1:]
	}
	return nil
}

func (s Retaken) addTo(r *Run) error {
	series, err := Sample(s).check(r)
	if err != nil {
		return err
	}
	// An attempt ends with its one disturbed sample, so only its first can be calm.
	disturbed := r.Policy.Rule.Disturbed(Sample(s))
	if !disturbed && s.Side != r.Policy.Seed.Sides(s.Workload, s.Round)[0] || r.awaitingDisturbed && !disturbed {
		return fmt.Errorf("%s: a pair was retaken that was not disturbed", s.Workload)
	}
	r.awaitingDisturbed = !disturbed
	if disturbed {
		series.Retaken++
	}
	return nil
}

func (s LeakSample) addTo(r *Run) error {
	series, err := r.seriesOf(s.Workload, s.Side)
	if err != nil {
		return err
	}
	set := &series.Leaks
	if s.Confirming {
		set = &series.ConfirmedLeaks
	}
	otherSize := func(earlier LeakSample) bool { return earlier.Units != s.Units }
	if len(set.Of(s.Side)) == LeakSamples || slices.ContainsFunc(slices.Concat(set.Candidate, set.Reference), otherSize) {
		return fmt.Errorf("%s: the leak sample does not fit those before it", s.Workload)
	}
	if err := series.Verify(series.GCMode, s.Units, s.Checksum); err != nil {
		return fmt.Errorf("%s, %s: %w", s.Side, s.Workload, err)
	}
	*set.At(s.Side) = append(set.Of(s.Side), s)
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
	if series := r.Series[next]; series.Pairs() < r.Policy.Rule.Pairs || len(series.Samples.Candidate) == 0 {
		return fmt.Errorf("%s has %d pairs, fewer than the policy's %d", s.Workload, series.Pairs(), r.Policy.Rule.Pairs)
	}
	r.Summaries, r.SummaryLines = append(r.Summaries, s), append(r.SummaryLines, r.Line)
	return nil
}

func (c Completion) addTo(r *Run) error {
	switch {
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

// Digests are the SHA-256 of the workers, empty for a side that there is not.
func (p Policy) Digests() (digests side.Pair[string]) {
	for _, s := range side.Both {
		if w := p.Workers.Of(s); w != nil {
			*digests.At(s) = w.SHA256
		}
	}
	return digests
}
