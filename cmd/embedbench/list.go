package main

import (
	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
)

func listCommand(s *invocation) *cobra.Command {
	var selection catalog.Selection
	c := &cobra.Command{
		Use:     "list",
		Short:   "Show the workloads and their locked cells",
		Example: `  embedbench list --suite core`,
		Args:    noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			return carryOut(s, c, (*plan.Workspace).List, selection, report.OfWorkloads)
		},
	}
	selectionFlags(c, &selection)
	s.benchmarkFlags(c)
	s.buildFlags(c)
	s.formatFlag(c, report.Formats)
	return c
}
