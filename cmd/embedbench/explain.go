package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/explain"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

func explainCommand(c *command) {
	c.Use, c.Short = "explain WORKLOAD", "List the functions where the candidate spends more on one workload"
	c.Example = `  embedbench explain lua_to_go --reference .@main
  embedbench explain pricing --script rules/pricing.lua --out profiles`
	o := explain.Options{CPUTime: 2500 * time.Millisecond}
	c.benchmarks.SkipTests = true // Nothing is gated.
	c.RunE = func(*cobra.Command, []string) error { return runJob(c, explain.Run, o, report.OfExplanation) }
	c.oneWorkload()
	c.engineFlags()
	c.Flags().Var(durations.into(&o.CPUTime), "cpu-time", "length of the slower side's CPU profiles, in all")
	c.Flags().StringVar(&o.Out, "out", "", "save the profiles for go tool pprof into this `DIR`")
	c.benchtimeFlag()
	c.overwriteFlag()
	c.pairFlags()
	c.benchmarkFlags()
	c.referenceHostFlag()
	c.buildFlags(side.Both[:]...)
}
