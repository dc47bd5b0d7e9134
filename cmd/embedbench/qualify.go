package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/qualify"
	"github.com/embedbench/embedbench/internal/side"
)

func qualifyCommand(c *command) {
	c.Use, c.Short = "qualify", "The release gate: a fixed-size run of two ready workers, with their provenance checked"
	c.Example = `  embedbench qualify --manifest workers/manifest.json --output evidence.jsonl
  embedbench qualify --candidate workers/candidate --reference workers/reference \
    --runs 1 --warmups 0 --scale 0.001 --max-cv 0 --max-cpu-ratio 0 --max-operation-wall-ratio 0 \
    --max-bytes-ratio 0 --max-allocs-ratio 0 --max-retained-ratio 0      # a smoke run`
	o := qualify.Options{Runs: gate.MinPairs, Warmups: 2, Scale: 1}
	c.onlyFromNamedFile = []string{"candidate", "reference", "suite", "filter"} // Its sides are binaries, and its suite is fixed.
	c.RunE = func(*cobra.Command, []string) error { return runJob(c, qualify.Run, o, ofResult) }
	flags := c.Flags()
	for _, of := range side.Both {
		claim := o.Claims.At(of)
		declare := func(target *string, name, usage string) {
			flags.StringVar(target, fmt.Sprintf(name, of), "", fmt.Sprintf(usage, of))
		}
		declare(o.Binaries.At(of), "%s", "the %s worker, a `BIN`")
		declare(&claim.Source, "%s-source", "the `DIR` that the %s was built from")
		declare(&claim.SHA256, "expect-%s-sha256", "the %s worker's SHA-256, in `HEX`")
		declare(&claim.Revision, "expect-%s-revision", "the %s source's full git revision, in `HEX`")
		declare(&claim.Version, "expect-%s-version", "a released %s's `VERSION`, in place of source and revision")
		declare(&claim.Sum, "expect-%s-sum", "a released %s's h1: `SUM`")
		declare(&claim.Module, "expect-%s-module", "the %s's module `PATH`")
	}
	flags.StringVar(&o.Manifest, "manifest", "", "take the workers and their provenance from this `FILE` of build")
	flags.Var(counts(1, 1000).into(&o.Runs), "runs", "samples of each workload on each side")
	flags.Var(counts(0, 100).into(&o.Warmups), "warmups", "samples thrown away before them")
	flags.Var(numbers("factor", 0.000001, 100).into(&o.Scale), "scale", "multiplies the units in a sample")
	c.suiteFlags(catalog.Core)
	c.outputFlags()
	c.gateFlags(qualifyingMetrics(), false)
	c.noiseFlag(gate.DefaultMaxCV)
	c.pairFlags()
}
