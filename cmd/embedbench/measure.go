package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/measure"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

func measureCommand(c *command) {
	c.Use, c.Short = "measure", "Take one engine's absolute figures, and gate them against a budget"
	c.Example = `  embedbench measure --engine v1.1.2 --profile default --profile small
  embedbench measure --engine v1.1.2 --write-budget budget.yaml
  embedbench measure --budget budget.yaml`
	var o measure.Options
	c.RunE = func(*cobra.Command, []string) error {
		switch given := c.Flags().Changed; {
		case given("engine") && given("worker"):
			return errors.New("a --worker has its engine linked in; drop --engine or --worker")
		case given("build") && given("worker"):
			return errors.New("a --worker is built already; drop --build or --worker")
		case given("budget") && given("write-budget"):
			return errors.New("a budget is either checked or pinned; drop --budget or --write-budget")
		case given("budget") && o.Budget == "":
			return errors.New("--budget is empty, which would gate nothing; name the file")
		}
		return runJob(c, measure.Run, o, func(m measure.Result) *report.Document { return report.Of(m.Result, m.Pinned) })
	}
	c.engineFlag("engine", side.Candidate, ".", "the engine: a release, module@version, a folder, or DIR@REF")
	c.Flags().StringVar(&o.Worker, "worker", "", "measure this ready worker, a `BIN`, unverified")
	c.Flags().StringVar(&o.Budget, "budget", "", "gate the figures against this `FILE`")
	c.Flags().StringVar(&o.WriteBudget, "write-budget", "", "pin the figures in this `FILE`, keeping what you set in it")
	c.selectionFlags()
	c.outputFlags()
	c.workerFlags()
	c.benchmarkFlags()
	c.buildFlags()
}
