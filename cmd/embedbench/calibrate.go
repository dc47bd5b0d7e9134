package main

import (
	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/calibrate"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

func calibrateCommand(c *command) {
	c.Use, c.Short = "calibrate", "Show how far this machine's timings can be trusted"
	c.Long = `Compare an engine with itself, then with a known share of extra work on one side.
Exits 0 if every workload was judged rightly, and 3 if not.`
	c.Example = `  embedbench calibrate
  embedbench calibrate --share 0.05 --repeats 5`
	o := calibrate.Options{Repeats: 2, Share: 0.15}
	c.RunE = func(*cobra.Command, []string) error { return runJob(c, calibrate.Run, o, report.OfCalibration) }
	c.engineFlag("engine", side.Candidate, "", "the engine on both sides (default: the frozen gopher-lua v1.1.1)")
	c.Flags().Var(counts(1, 1000).into(&o.Repeats), "repeats", "how often to make both comparisons")
	c.Flags().Var(shares.into(&o.Share), "share", "the extra work to plant")
	c.suiteFlags(catalog.Core)
	c.stoppingFlags()
	c.benchtimeFlag()
	c.pairFlags()
	c.buildFlags()
}
