package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
)

func measureCommand(s *invocation) *cobra.Command {
	var p plan.Measurement
	c := &cobra.Command{
		Use:   "measure",
		Short: "Take one engine's absolute figures, and gate them against a budget",
		Example: `  embedbench measure --engine v1.1.2 --profile default --profile small
  embedbench measure --engine v1.1.2 --write-budget budget.yaml
  embedbench measure --budget budget.yaml`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			switch given := c.Flags().Changed; {
			case given("engine") && given("worker"):
				return errors.New("a --worker has its engine linked in; drop --engine or --worker")
			case given("build") && given("worker"):
				return errors.New("a --worker is built already; drop --build or --worker")
			case given("budget") && given("write-budget"):
				return errors.New("a budget is either checked or pinned; drop --budget or --write-budget")
			case given("budget") && p.Budget == "":
				return errors.New("--budget is empty, which would gate nothing; name the file")
			}
			p.Engine = s.namedEngine(c, "engine", p.Engine)
			return carryOut(s, c, (*plan.Workspace).Measure, p, func(m plan.Measured) *report.Document {
				return report.Of(m.Result, m.Pinned)
			})
		},
	}
	engineFlag(c, "engine", &p.Engine, ".", "the engine: a release, module@version, a folder, or DIR@REF")
	c.Flags().StringVar(&p.Worker, "worker", "", "measure this ready worker, a `BIN`, unverified")
	c.Flags().StringVar(&p.Budget, "budget", "", "gate the figures against this `FILE`")
	c.Flags().StringVar(&p.WriteBudget, "write-budget", "", "pin the figures in this `FILE`, keeping what you set in it")
	s.selectionFlags(c, &p.Selection)
	outputFlags(c, &p.Output)
	s.workerFlags(c)
	s.benchmarkFlags(c)
	s.buildFlags(c)
	s.formatFlag(c, report.SampleFormats)
	return c
}
