package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/suggest"
)

var ceilingSyntax = regexp.MustCompile(`(?s)^(.+):(\w+)=([^=]*)$`)

// ceilingFlags declares a ceiling flag for each metric, and --ceiling for single cells.
func (c *command) ceilingFlags(metrics []metric.Metric) {
	gates := &c.request.Gates
	for _, m := range metrics {
		set := func(text string) (err error) {
			gates.Ceilings[m], err = ratios.read(text)
			return err
		}
		show := func() string { return ratios.format(gates.Ceilings[m]) }
		c.Flags().Var(value{kind: "ratio", set: set, show: show}, m.Spec().Flag,
			fmt.Sprintf("ceiling on %s, candidate over reference; 0 is off", m))
	}
	c.cellFlag("ceiling", &gates.Overrides, ratios, "the ceiling of one cell")
}

// cellFlag declares a WORKLOAD:METRIC=RATIO flag. A value set once request.File is read comes from that file.
func (c *command) cellFlag(name string, list *[]evidence.Override, allowed valueRange[float64], usage string) {
	c.Flags().Var(value{kind: "WORKLOAD:METRIC=RATIO", repeatable: true, set: func(text string) error {
		parts := ceilingSyntax.FindStringSubmatch(text)
		if parts == nil {
			return errors.New("want WORKLOAD:METRIC=RATIO, such as state_full:bytes=1.25")
		}
		ratio, err := allowed.read(parts[3])
		if m := metric.Metric(parts[2]); name != "expect" || !m.IsLeak() { // A leak has no ceiling, but can be fixed.
			err = cmp.Or(err, suggest.Check("ratio metric", m, metric.Ratios()))
		}
		*list = append(*list, evidence.Override{
			Workload: parts[1], Metric: metric.Metric(parts[2]), Ceiling: ratio, FromFile: c.request.File != nil,
		})
		return err
	}}, name, usage)
	c.offerCells(name)
}

func (c *command) noiseFlag(fallback float64) {
	c.request.Gates.MaxCV = fallback
	c.Flags().Var(numbers("share", 0, 1).into(&c.request.Gates.MaxCV), "max-cv",
		"noise guard: the most that timings may vary on a side; 0 is off")
}

// gateFlags declares the ceiling and leak flags. leaks is the default of --leaks. A PreRun hook completes the request's
// gates once all flags are known.
func (c *command) gateFlags(metrics []metric.Metric, leaks bool) {
	gates, leakTime := &c.request.Gates, &c.request.LeakTime
	*gates, *leakTime = gate.Defaults(metrics), collect.DefaultLeakTime
	c.ceilingFlags(metrics)
	flags, amounts, limits := c.Flags(), numbers("number", 0, 1e12), map[metric.Metric]*metric.LeakLimit{}
	flags.BoolVar(&leaks, "leaks", leaks, "gate what units leave alive; --leaks=false is off")
	flags.Var(durations.into(leakTime), "leak-time", "limit on the work in one leak sample")
	for _, m := range metric.Leaks() {
		limits[m] = new(m.Spec().Leak.Default)
		flags.Var(amounts.into(&limits[m].Allowance), m.Spec().Flag+"-allowance",
			"extra "+m.LeakKey()+" that a leak sample may keep")
		flags.Var(amounts.into(&limits[m].Tolerance), m.Spec().Flag+"-tolerance", "extra "+m.LeakKey()+" that each unit may keep")
	}
	c.PreRun = func(*cobra.Command, []string) {
		// If every ceiling that qualify has is 0, the user wants no gates, so the other defaults are turned off too.
		if !slices.ContainsFunc(qualifyingMetrics(), func(m metric.Metric) bool { return gates.Ceilings[m] > 0 }) {
			for _, m := range metrics {
				if !flags.Changed(m.Spec().Flag) {
					gates.Ceilings[m] = 0
				}
			}
		}
		if leaks && (gate.AnyRatioGate(*gates) || flags.Changed("leaks")) {
			gates.Leaks = map[string]metric.LeakLimit{}
			for m, limit := range limits {
				gates.Leaks[m.LeakKey()] = *limit
			}
		}
	}
}

// qualifyingMetrics are the ratio metrics of qualify.
func qualifyingMetrics() []metric.Metric {
	return metric.Where(func(s metric.Spec) bool { return s.Qualifies && s.Total != nil })
}

func (c *command) metricsFlag() {
	gates := &c.request.Gates
	c.Flags().Var(value{kind: "LIST", set: func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			m := metric.Metric(strings.TrimSpace(name))
			if err := suggest.Check("metric", m, metric.Gateable()); err != nil {
				return err
			}
			gates.Metrics = append(gates.Metrics, m)
		}
		gates.Metrics = slices.Compact(slices.Sorted(slices.Values(gates.Metrics)))
		return nil
	}}, "metrics", "judge only these, such as bytes,allocs,retained")
	c.offerList("metrics", words(metric.Gateable()))
}
