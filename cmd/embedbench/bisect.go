package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
)

func bisectCommand(s *invocation) *cobra.Command {
	var p plan.Bisection
	c := &cobra.Command{
		Use:   "bisect WORKLOAD --good REF",
		Short: "Find the first commit that breaks a workload's limits",
		Long: `Find the first commit that breaks a workload's limits against the good one.
Exits 1 with the commit, 3 with a range of commits, and 0 if the bad end passes.`,
		Example: `  embedbench bisect lua_to_go --repo . --good v1.1.1 --bad HEAD`,
		RunE: func(c *cobra.Command, _ []string) error {
			if p.Good == "" {
				return errors.New("name a commit that was still good with --good REF")
			}
			return carryOut(s, c, (*plan.Workspace).Bisect, p, report.OfSearch)
		},
	}
	s.oneWorkload(c, &p.Selection)
	repoFlag(c, &p.Repo)
	c.Flags().StringVar(&p.Good, "good", "", "a `REF` from before the regression")
	c.Flags().StringVar(&p.Bad, "bad", "HEAD", "a `REF` that has the regression")
	s.comparisonFlags(c, &p.Comparison)
	s.buildFlags(c)
	s.formatFlag(c, report.Formats)
	return c
}
