package main

import (
	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
)

func calibrateCommand(s *invocation) *cobra.Command {
	p := plan.Calibration{Repeats: 2, Share: 0.15}
	c := &cobra.Command{
		Use:   "calibrate",
		Short: "Show how far this machine's timings can be trusted",
		Long: `Compare an engine with itself, then with a known share of extra work on one side.
Exits 0 if every workload was judged rightly, and 3 if not.`,
		Example: `  embedbench calibrate
  embedbench calibrate --share 0.05 --repeats 5`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			return carryOut(s, c, (*plan.Workspace).Calibrate, p, report.OfTrust)
		},
	}
	engineFlag(c, "engine", &p.Engine, "", "the engine on both sides (default: the frozen gopher-lua v1.1.1)")
	c.Flags().Var(counts(1, 1000).into(&p.Repeats), "repeats", "how often to make both comparisons")
	c.Flags().Var(shares.into(&p.Share), "share", "the extra work to plant")
	suiteFlags(c, &p.Selection, catalog.Core)
	stoppingFlags(c, &p.Pairs, &p.MaxTime)
	benchtimeFlag(c, &p.Benchtime)
	s.workerFlags(c)
	s.pairFlags(c)
	s.buildFlags(c)
	s.formatFlag(c, report.Formats)
	return c
}
