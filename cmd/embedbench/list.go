package main

import (
	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
)

func listCommand(s *invocation) *cobra.Command {
	var p plan.Lookup
	c := &cobra.Command{
		Use:   "list",
		Short: "Show the workloads and their locked cells, or those that run a function",
		Example: `  embedbench list --suite core
  embedbench list --function strRep --engine v1.1.2`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			if p.Function == "" {
				return carryOut(s, c, (*plan.Workspace).List, p.Selection, report.OfWorkloads)
			}
			p.Engine = s.namedEngine(c, "engine", p.Engine)
			return carryOut(s, c, (*plan.Workspace).LookUp, p, report.OfCoverage)
		},
	}
	c.Flags().Var(nonEmpty("NAME", &p.Function, "a function's name, such as LState.Push"), "function",
		"show the workloads that run the engine's functions of this name, or that match it as a regular expression")
	engineFlag(c, "engine", &p.Engine, ".", "the engine that has the --function")
	s.selectionFlags(c, &p.Selection)
	s.benchmarkFlags(c)
	s.buildFlags(c)
	s.formatFlag(c, report.Formats)
	return c
}
