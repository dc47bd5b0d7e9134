package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/qualify"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
)

func buildCommand(c *command) {
	c.Use, c.Short = "build --out DIR", "Write both workers and their manifest, for qualify"
	c.Example = `  embedbench build --candidate v1.1.2 --out workers`
	o := qualify.BuildOptions{Layouts: gate.MinPairs}
	c.RunE = func(*cobra.Command, []string) error {
		if o.Out == "" {
			return errors.New("name the folder for the workers with --out DIR")
		}
		return runJob(c, qualify.Build, o, func(m outcome.Manifest) *report.Document { return report.OfManifest(m, o.Out) })
	}
	c.engineFlags()
	c.Flags().StringVar(&o.Out, "out", "", "write candidate, reference and manifest.json into this `DIR`")
	c.Flags().Var(counts(1, 1000).into(&o.Layouts), "layouts", "links of each worker to write, one for each run of qualify")
	c.overwriteFlag()
	c.buildFlags(side.Both[:]...)
}
