package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

func buildCommand(s *invocation) *cobra.Command {
	p := plan.Build{Layouts: gate.MinPairs}
	c := &cobra.Command{
		Use:     "build --out DIR",
		Short:   "Write both workers and their manifest, for qualify",
		Example: `  embedbench build --candidate v1.1.2 --out workers`,
		Args:    noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			if p.Out == "" {
				return errors.New("name the folder for the workers with --out DIR")
			}
			return carryOut(s, c, (*plan.Workspace).Build, p, func(m outcome.Manifest) *report.Document {
				return report.OfManifest(m, p.Out)
			})
		},
	}
	engineFlags(c, &p.Engines)
	c.Flags().StringVar(&p.Out, "out", "", "write candidate, reference and manifest.json into this `DIR`")
	c.Flags().Var(counts(1, 1000).into(&p.Layouts), "layouts", "links of each worker to write, one for each run of qualify")
	overwriteFlag(c, &p.Overwrite)
	s.buildFlags(c, side.Both[:]...)
	s.formatFlag(c, report.Formats)
	return c
}
