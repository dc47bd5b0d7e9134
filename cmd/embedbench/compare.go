package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

func ofResult(r *gate.Result) *report.Document { return report.Of(r, nil) }

func compareCommand(c *command) {
	c.Use, c.Short = "compare", "Build a worker for each of two engines, sample them, and gate every cell"
	c.Example = `  embedbench compare --candidate v1.1.2
  embedbench compare --reference .@main --output evidence.jsonl
  embedbench compare --reference .@main --affected
  embedbench compare --candidate v1.1.2 --script rules/
  embedbench compare --package ./... --candidate ../my-fork
  embedbench compare --ceiling state_full:bytes=1.25`
	r := &c.request
	r.ExtraWork = map[string]float64{}
	c.RunE = func(*cobra.Command, []string) error {
		return runJob(c, withoutOptions(experiment.Compare), struct{}{}, ofResult)
	}
	c.engineFlags()
	c.selectionFlags()
	c.outputFlags()
	c.comparisonFlags()
	c.referenceHostFlag()
	c.buildFlags(side.Both[:]...)
	c.cellFlag("expect", &r.Gates.Expected, numbers("ratio", 0, 1000),
		"a claimed gain: pass only if this ratio, or a better one, is shown")
	c.Flags().Var(percents.into(&r.Precision), "precision",
		"sample until each gated ratio's interval is within this much to either side, such as 0.5%")
	c.Flags().BoolVar(&r.Affected, "affected", false, "run only the workloads that reach the engine's changed functions")
	c.Flags().BoolVar(&r.Causes, "causes", true, "after a regression, profile both sides to say where it is")
	c.Flags().Var(value{kind: "I/N", set: func(text string) (err error) {
		r.Shard, err = parseShard(text)
		return err
	}}, "shard", "run part I of N of the workloads; report merges the parts")
	c.Flags().Var(value{kind: "WORKLOAD=SHARE", repeatable: true, set: func(text string) (err error) {
		at := strings.LastIndex(text, "=")
		if at < 0 {
			return errors.New("want WORKLOAD=SHARE, such as go_to_lua=0.15")
		}
		r.ExtraWork[text[:at]], err = shares.read(text[at+1:])
		return err
	}}, "extra-work", "a drill: make the candidate do this much more work")
}

// comparisonFlags declares the flags that compare, bisect and history share.
func (c *command) comparisonFlags() {
	c.takesAccept = true
	c.gateFlags(metric.Ratios(), true)
	c.metricsFlag()
	c.stoppingFlags()
	c.benchtimeFlag()
	c.pairFlags()
	c.benchmarkFlags()
	c.Flags().BoolVar(&c.benchmarks.SkipTests, "skip-tests", false, "do not run the packages' tests before their benchmarks")
	c.Flags().BoolVar(&c.request.IgnoreScriptOutput, "ignore-script-output", false, "do not require scripts to return and print the same")
}

func parseShard(text string) (*workload.Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	var shard workload.Shard
	var badIndex, badCount error
	shard.Count, badCount = counts(1, 1000).read(count)
	shard.Index, badIndex = counts(1, shard.Count).read(index)
	if badIndex != nil || badCount != nil {
		return nil, errors.New("want I/N with I from 1 to N and N at most 1000, such as 2/4")
	}
	return &shard, nil
}
