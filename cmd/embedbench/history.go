package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/history"
	"github.com/embedbench/embedbench/internal/report"
)

func historyCommand(c *command) {
	c.Use, c.Short = "history BASE..TIP", "Measure each commit of a range against its base, and find the steps and drifts"
	c.Long = `Measure each first-parent commit of a range against its base, and find the steps and drifts.
Exits as a compare of the tip with the base would. A later run measures only what is new.`
	c.Example = `  embedbench history v1.1.1..main --suite core
  embedbench history HEAD~50.. --filter 'lua_to_go|userdata' --format html > history.html`
	var o history.Options
	c.Args = func(_ *cobra.Command, args []string) error {
		base, tip, isRange := strings.Cut(strings.Join(args, " "), "..")
		if len(args) != 1 || !isRange || base == "" || strings.HasPrefix(tip, ".") {
			return errors.New("name one range of commits as BASE..TIP, such as v1.1.1..main")
		}
		o.Base, o.Tip = base, cmp.Or(tip, "HEAD")
		return nil
	}
	c.RunE = func(*cobra.Command, []string) error {
		return runJob(c, history.Run, o, func(h history.Result) *report.Document { return report.OfHistory(h.History, h.Tip) })
	}
	c.repoFlag(&o.Repo)
	c.Flags().Var(nonEmpty("DIR", &o.Results, "a folder"), "results",
		"keep each commit's evidence in this folder (default: one in the cache)")
	c.selectionFlags()
	c.comparisonFlags()
	c.buildFlags()
}
