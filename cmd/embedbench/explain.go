package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

func explainCommand(s *invocation) *cobra.Command {
	p := plan.Profiling{CPUTime: 2500 * time.Millisecond}
	c := &cobra.Command{
		Use:   "explain WORKLOAD",
		Short: "List the functions where the candidate spends more on one workload",
		Example: `  embedbench explain lua_to_go --reference .@main
  embedbench explain pricing --script rules/pricing.lua --out profiles`,
		RunE: func(c *cobra.Command, _ []string) error {
			p.Engines.Candidate = s.namedEngine(c, "candidate", p.Engines.Candidate)
			return carryOut(s, c, (*plan.Workspace).Explain, p, report.OfExplanation)
		},
	}
	s.oneWorkload(c, &p.Selection)
	engineFlags(c, &p.Engines)
	c.Flags().Var(durations.into(&p.CPUTime), "cpu-time", "length of the slower side's CPU profiles, in all")
	c.Flags().StringVar(&p.Out, "out", "", "save the profiles for go tool pprof into this `DIR`")
	benchtimeFlag(c, &p.Benchtime)
	overwriteFlag(c, &p.Overwrite)
	s.workerFlags(c)
	s.pairFlags(c)
	s.benchmarkFlags(c)
	s.referenceHostFlag(c)
	s.buildFlags(c, side.Both[:]...)
	s.formatFlag(c, report.Formats)
	return c
}
