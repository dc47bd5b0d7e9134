package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/audit"
	"github.com/embedbench/embedbench/internal/metric"
)

func reportCommand(c *command) {
	c.Use, c.Short = "report FILE...", "Check evidence, judge it again, and render it; several files are merged as shards"
	c.Long = `Check evidence, judge it again, and render it. Several files are merged as the shards of one run.
A limit that is not given stays as the run had it.`
	c.Example = `  embedbench report evidence.jsonl --format html > report.html
  embedbench report evidence.jsonl --max-bytes-ratio 1.02
  embedbench report shard-*.jsonl`
	asked := &c.request.Gates
	c.Args, c.takesAccept, asked.Ceilings = cobra.ArbitraryArgs, true, map[metric.Metric]float64{}
	c.onlyFromNamedFile = []string{"ceiling", "max-cv", "accept"} // Evidence has the limits of its run.
	for _, m := range metric.Ratios() {
		c.onlyFromNamedFile = append(c.onlyFromNamedFile, m.Spec().Flag)
	}
	c.RunE = func(_ *cobra.Command, files []string) error {
		if len(files) == 0 {
			return errors.New("name the evidence to report on: a file that --output wrote")
		}
		// Exit at once on an interrupt: reading a pipe can block, and there is nothing to clean up.
		stop := context.AfterFunc(c.Context(), func() { os.Exit(exitCannotCompare) })
		defer stop()
		result, unfinished := audit.Open(files...)
		if result == nil {
			return unfinished
		}
		hasMaxCV := c.Flags().Changed("max-cv")
		if !hasMaxCV {
			asked.MaxCV = result.Policy.Gates.MaxCV
		}
		if hasMaxCV || len(asked.Ceilings)+len(asked.Overrides)+len(asked.Accepted) > 0 {
			if err := audit.Rejudge(result, *asked); err != nil {
				return err
			}
		}
		return errors.Join(c.show(ofResult(result)), unfinished)
	}
	c.ceilingFlags(metric.Ratios())
	c.noiseFlag(0)
}
