package main

import (
	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/listing"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

func listCommand(c *command) {
	c.Use, c.Short = "list", "Show the workloads and their locked cells, or those that run a function"
	c.Example = `  embedbench list --suite core
  embedbench list --function strRep --engine v1.1.2`
	var function string
	c.RunE = func(*cobra.Command, []string) error {
		if function == "" {
			return runJob(c, withoutOptions(listing.Workloads), struct{}{}, report.OfWorkloads)
		}
		return runJob(c, listing.Functions, function, report.OfCoverage)
	}
	c.Flags().Var(nonEmpty("NAME", &function, "a function's name, such as LState.Push"), "function",
		"show the workloads that run the engine's functions of this name, or that match it as a regular expression")
	c.engineFlag("engine", side.Candidate, ".", "the engine that has the --function")
	c.selectionFlags()
	c.benchmarkFlags()
	c.buildFlags()
}
