package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
)

func historyCommand(s *invocation) *cobra.Command {
	var p plan.Chronicle
	c := &cobra.Command{
		Use:   "history BASE..TIP",
		Short: "Measure each commit of a range against its base, and find the steps and drifts",
		Long: `Measure each first-parent commit of a range against its base, and find the steps and drifts.
Exits as a compare of the tip with the base would. A later run measures only what is new.`,
		Example: `  embedbench history v1.1.1..main --suite core
  embedbench history HEAD~50.. --filter 'lua_to_go|userdata' --format html > history.html`,
		Args: func(_ *cobra.Command, args []string) error {
			base, tip, isRange := strings.Cut(strings.Join(args, " "), "..")
			if len(args) != 1 || !isRange || base == "" || strings.HasPrefix(tip, ".") {
				return errors.New("name one range of commits as BASE..TIP, such as v1.1.1..main")
			}
			p.Base, p.Tip = base, cmp.Or(tip, "HEAD")
			return nil
		},
		RunE: func(c *cobra.Command, _ []string) error {
			return carryOut(s, c, (*plan.Workspace).History, p, func(h plan.Chronicled) *report.Document {
				return report.OfHistory(h.History, h.Tip)
			})
		},
	}
	repoFlag(c, &p.Repo)
	c.Flags().Var(nonEmpty("DIR", &p.Results, "a folder"), "results",
		"keep each commit's evidence in this folder (default: one in the cache)")
	s.selectionFlags(c, &p.Selection)
	s.comparisonFlags(c, &p.Comparison)
	s.buildFlags(c)
	s.formatFlag(c, report.Formats)
	return c
}
