package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/suggest"
)

var ceilingFlagNames = map[catalog.Metric]string{
	catalog.CPU: "max-cpu-ratio", catalog.Wall: "max-operation-wall-ratio", catalog.Bytes: "max-bytes-ratio",
	catalog.Allocs: "max-allocs-ratio", catalog.Retained: "max-retained-ratio",
}

var ceilingSyntax = regexp.MustCompile(`(?s)^(.+):(\w+)=([^=]*)$`)

// ceilingFlags write into gates, whose ceilings are the defaults.
func ceilingFlags(c *cobra.Command, gates *evidence.Gates) {
	for m, name := range ceilingFlagNames {
		c.Flags().Var(value{"ratio", func(text string) (err error) {
			gates.Ceilings[m], err = ratios.read(text)
			return err
		}, func() string { return ratios.format(gates.Ceilings[m]) }}, name, fmt.Sprintf("ceiling on %s, candidate over reference; 0 is off", m))
	}
	c.Flags().Var(value{kind: "WORKLOAD:METRIC=RATIO", set: func(text string) error {
		parts := ceilingSyntax.FindStringSubmatch(text)
		if parts == nil {
			return errors.New("want WORKLOAD:METRIC=RATIO, such as state_full:bytes=1.25")
		}
		ceiling, err := ratios.read(parts[3])
		gates.Overrides = append(gates.Overrides, evidence.Override{Workload: parts[1], Metric: catalog.Metric(parts[2]), Ceiling: ceiling})
		return err
	}}, "ceiling", "the ceiling of one cell (repeatable)")
	offerCells(c, "ceiling")
}

func noiseFlag(c *cobra.Command, gates *evidence.Gates) {
	c.Flags().Var(numbers("share", 0, 1).into(&gates.MaxCV), "max-cv", "noise guard: the most that timings may vary on a side; 0 is off")
}

// leakFlags turn the gate on or off in gates just before the command runs.
func leakFlags(c *cobra.Command, gates *evidence.Gates, leakTime *time.Duration, on bool) {
	limits, amounts, flags := gate.DefaultLeakLimits(), numbers("number", 0, 1e12), c.Flags()
	*leakTime = collect.DefaultLeakTime
	flags.BoolVar(&on, "leaks", on, "gate what units leave alive; --leaks=false is off")
	flags.Var(amounts.into(&limits.Objects.Allowance), "leak-allowance", "extra objects that a leak sample may keep")
	flags.Var(amounts.into(&limits.Objects.Tolerance), "leak-tolerance", "extra objects that each unit may keep")
	flags.Var(amounts.into(&limits.Bytes.Allowance), "leak-byte-allowance", "extra bytes that a leak sample may keep")
	flags.Var(amounts.into(&limits.Bytes.Tolerance), "leak-byte-tolerance", "extra bytes that each unit may keep")
	flags.Var(durations.into(leakTime), "leak-time", "limit on the work in one leak sample")
	c.PreRun = func(*cobra.Command, []string) {
		// Setting every ceiling to 0 asks for no gate at all, unless --leaks is given too.
		if on && (gate.AnyRatioGate(*gates) || flags.Changed("leaks")) {
			gates.Leaks = &limits
		}
	}
}

func metricsFlag(c *cobra.Command, gates *evidence.Gates) {
	c.Flags().Var(value{kind: "LIST", set: func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			m := catalog.Metric(strings.TrimSpace(name))
			if err := suggest.Check("metric", m, catalog.Metrics); err != nil {
				return err
			}
			gates.Metrics = append(gates.Metrics, m)
		}
		gates.Metrics = slices.Compact(slices.Sorted(slices.Values(gates.Metrics)))
		return nil
	}}, "metrics", "judge only these, such as bytes,allocs,retained")
	offerList(c, "metrics", words(catalog.Metrics))
}
