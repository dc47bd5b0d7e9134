package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
)

func reportCommand(s *invocation) *cobra.Command {
	asked := evidence.Gates{Ceilings: map[metric.Metric]float64{}}
	c := &cobra.Command{
		Use:   "report FILE...",
		Short: "Check evidence, judge it again, and render it; several files are merged as shards",
		Long: `Check evidence, judge it again, and render it. Several files are merged as the shards of one run.
A limit that is not given stays as the run had it.`,
		Example: `  embedbench report evidence.jsonl --format html > report.html
  embedbench report evidence.jsonl --max-bytes-ratio 1.02
  embedbench report shard-*.jsonl`,
		RunE: func(c *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name the evidence to report on: a file that --output wrote")
			}
			// Reading a pipe can block, and there is nothing to clean up.
			defer context.AfterFunc(c.Context(), func() { os.Exit(exitCannotCompare) })()
			result, unfinished := plan.Reopen(files)
			if result == nil {
				return unfinished
			}
			asked.Accepted = s.accepted
			if err := rejudge(result, asked, c.Flags().Changed("max-cv")); err != nil {
				return err
			}
			return errors.Join(s.show(ofResult(result)), unfinished)
		},
	}
	s.ceilingFlags(c, &asked, metric.Ratios())
	noiseFlag(c, &asked)
	s.formatFlag(c, report.SampleFormats)
	return c
}

// rejudge applies the limits that were asked for, if there are any.
func rejudge(result *gate.Result, asked evidence.Gates, hasMaxCV bool) error {
	gates := result.Policy.Gates
	if hasMaxCV {
		gates.MaxCV = asked.MaxCV
	}
	if !hasMaxCV && len(asked.Ceilings)+len(asked.Overrides)+len(asked.Accepted) == 0 {
		return nil
	}
	gates.Ceilings, gates.Overrides = map[metric.Metric]float64{}, slices.Concat(gates.Overrides, asked.Overrides)
	if len(asked.Accepted) > 0 && result.Policy.Rule.Kind != evidence.Sequential {
		return errors.New("accept entries apply only to the evidence of a comparison; drop --config")
	}
	if err := gate.CheckAccepted(asked.Accepted, result.Policy.Workloads); err != nil {
		return fmt.Errorf("the settings file: %w", err)
	}
	gates.Accepted = gate.WithAccepted(gates.Accepted, asked.Accepted)
	maps.Copy(gates.Ceilings, result.Policy.Gates.Ceilings)
	maps.Copy(gates.Ceilings, asked.Ceilings)
	return result.Rejudge(gates)
}
