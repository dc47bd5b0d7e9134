package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/bisect"
	"github.com/embedbench/embedbench/internal/report"
)

func bisectCommand(c *command) {
	c.Use, c.Short = "bisect WORKLOAD --good REF", "Find the first commit that breaks a workload's limits"
	c.Long = `Find the first commit that breaks a workload's limits against the good one.
Exits 1 with the commit, 3 with a range of commits, and 0 if the bad end passes.`
	c.Example = `  embedbench bisect lua_to_go --repo . --good v1.1.1 --bad HEAD`
	var o bisect.Options
	c.RunE = func(*cobra.Command, []string) error {
		if o.Good == "" {
			return errors.New("name a commit that was still good with --good REF")
		}
		return runJob(c, bisect.Run, o, report.OfBisection)
	}
	c.oneWorkload()
	c.repoFlag(&o.Repo)
	c.Flags().StringVar(&o.Good, "good", "", "a `REF` from before the regression")
	c.Flags().StringVar(&o.Bad, "bad", "HEAD", "a `REF` that has the regression")
	c.comparisonFlags()
	c.buildFlags()
}
