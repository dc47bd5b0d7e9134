package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

func ofResult(r *gate.Result) *report.Document { return report.Of(r, nil) }

func compareCommand(s *invocation) *cobra.Command {
	p := plan.Comparison{ExtraWork: map[string]float64{}}
	c := &cobra.Command{
		Use:   "compare",
		Short: "Build a worker for each of two engines, sample them, and gate every cell",
		Example: `  embedbench compare --candidate v1.1.2
  embedbench compare --reference .@main --output evidence.jsonl
  embedbench compare --reference .@main --affected
  embedbench compare --candidate v1.1.2 --script rules/
  embedbench compare --package ./... --candidate ../my-fork
  embedbench compare --ceiling state_full:bytes=1.25`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			p.Engines.Candidate = s.namedEngine(c, "candidate", p.Engines.Candidate)
			return carryOut(s, c, (*plan.Workspace).Compare, p, ofResult)
		},
	}
	engineFlags(c, &p.Engines)
	s.selectionFlags(c, &p.Selection)
	outputFlags(c, &p.Output)
	s.comparisonFlags(c, &p)
	s.referenceHostFlag(c)
	s.buildFlags(c, side.Both[:]...)
	s.formatFlag(c, report.SampleFormats)
	s.cellFlag(c, "expect", &p.Gates.Expected, numbers("ratio", 0, 1000),
		"a claimed gain: pass only if this ratio, or a better one, is shown (repeatable)")
	c.Flags().Var(percents.into(&p.Precision), "precision",
		"sample until each gated ratio's interval is within this much to either side, such as 0.5%")
	c.Flags().BoolVar(&p.Affected, "affected", false, "run only the workloads that reach the engine's changed functions")
	c.Flags().BoolVar(&p.Causes, "causes", true, "after a regression, profile both sides to say where it is")
	c.Flags().Var(value{kind: "I/N", set: func(text string) (err error) {
		p.Shard, err = parseShard(text)
		return err
	}}, "shard", "run part I of N of the workloads; report merges the parts")
	c.Flags().Var(value{kind: "WORKLOAD=SHARE", set: func(text string) (err error) {
		at := strings.LastIndex(text, "=")
		if at < 0 {
			return errors.New("want WORKLOAD=SHARE, such as go_to_lua=0.15")
		}
		p.ExtraWork[text[:at]], err = shares.read(text[at+1:])
		return err
	}}, "extra-work", "a drill: make the candidate do this much more work (repeatable)")
	return c
}

// comparisonFlags are those that compare, bisect and history share.
func (s *invocation) comparisonFlags(c *cobra.Command, p *plan.Comparison) {
	s.gateFlags(c, &p.Gates, metric.Ratios(), &p.LeakTime, true)
	metricsFlag(c, &p.Gates)
	stoppingFlags(c, &p.Pairs, &p.MaxTime)
	benchtimeFlag(c, &p.Benchtime)
	s.workerFlags(c)
	s.pairFlags(c)
	s.benchmarkFlags(c)
	s.skipTestsFlag(c)
	c.Flags().BoolVar(&p.IgnoreScriptOutput, "ignore-script-output", false, "do not require scripts to return and print the same")
}

func parseShard(text string) (*evidence.Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	var shard evidence.Shard
	var badIndex, badCount error
	shard.Count, badCount = counts(1, 1000).read(count)
	shard.Index, badIndex = counts(1, shard.Count).read(index)
	if badIndex != nil || badCount != nil {
		return nil, errors.New("want I/N with I from 1 to N and N at most 1000, such as 2/4")
	}
	return &shard, nil
}
