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
		RunE: func(*cobra.Command, []string) error {
			workloads, err := plan.List(selection)
			if err != nil {
				return err
			}
			return s.show(report.OfWorkloads(workloads))
		},
	}
	selectionFlags(c, &selection)
	s.formatFlag(c, report.Formats)
	return c
}
