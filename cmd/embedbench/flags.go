package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/render"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/workload"
)

// Each flag is declared once here, so that it means the same in every command.

func (c *command) formatFlag() {
	c.Flags().Var(value{kind: "format", set: func(text string) error {
		c.format = render.Format(text)
		return suggest.Check("format", c.format, c.formats)
	}, show: func() string { return string(c.format) }}, "format", "what to print: "+strings.Join(words(c.formats), ", "))
	c.offer("format", words(c.formats))
}

func (c *command) workerFlags() {
	flags, limits := c.Flags(), &c.settings.Limits
	flags.Uint64Var((*uint64)(&c.request.Seed), "seed", 1, "seed for the order of samples and the link layouts")
	flags.Var(durations.into(&limits.Timeout), "timeout", "limit on one worker process")
	flags.Var(sizes.into(&limits.Memory), "max-memory", "limit on one worker's resident memory")
	flags.Var(counts(1, 256).into(&limits.Procs), "procs", "GOMAXPROCS of each worker; unless given, Go benchmarks with goroutines get every core")
	flags.Var(counts(1, 1024).or0().into(&c.settings.Jobs), "jobs",
		"cores to sample on at once (default: every free performance core)")
	flags.BoolVar(&c.settings.Pin, "pin", true, "hold workers to their cores, where the system can")
	flags.BoolVar(&c.settings.WaitClock, "wait-clock", true,
		"leave the wait for a core out of wall time, where the system tells it")
}

// pairFlags declares the worker flags and --back-to-back, for a command that runs two sides.
func (c *command) pairFlags() {
	c.workerFlags()
	c.Flags().BoolVar(&c.settings.BackToBack, "back-to-back", false,
		"run whole samples one after the other, in place of short turns")
}

func (c *command) engineFlag(name string, of side.Side, fallback, usage string) {
	spec := &c.request.Versions.At(of).Engine
	*spec = fallback
	c.Flags().Var(nonEmpty("ENGINE", spec, "a release (v1.1.2), module@version, a folder, or DIR@REF"), name, usage)
}

func (c *command) engineFlags() {
	c.engineFlag("candidate", side.Candidate, ".", "the engine to judge: a release, module@version, a folder, or DIR@REF")
	c.engineFlag("reference", side.Reference, "", "the engine to judge it against (default: the frozen gopher-lua v1.1.1)")
}

func (c *command) suiteFlags(suite string) {
	usage := "built-in workloads: core, host, language, server, several with commas, or all"
	if suite == "" {
		usage += " (default: all, or none with --script)"
	}
	c.Flags().StringVar(&c.request.Selection.Suite, "suite", suite, usage)
	c.Flags().StringVar(&c.request.Selection.Filter, "filter", "", "run only the workloads whose names match this `REGEXP`")
	c.offerList("suite", catalog.Suites)
	c.offer("filter", workloadNames())
}

func (c *command) scriptFlags() {
	c.Flags().StringArrayVar(&c.request.Selection.Scripts, "script", nil,
		"your own workload: a Lua `FILE`, or a folder of them")
	flags, f := c.Flags(), &c.request.Selection.ScriptFlags
	flags.StringArrayVar(&f.Globals, "global", nil,
		"`NAME=FILE`: a JSON or YAML file becomes a global of each script")
	flags.StringArrayVar(&f.Preludes, "prelude", nil,
		"a Lua `FILE` to run before each script, in place of the host's modules")
	flags.StringVar(&f.Call, "call", "", "a script's chunk is set-up, and a unit is one call of the function `NAME`")
	flags.StringArrayVar(&f.Args, "arg", nil, "a JSON or YAML `FILE` with an argument of --call")
	flags.BoolVar(&f.Context, "context", false, "run scripts under a cancellable context")
	flags.BoolVar(&f.FreshState, "fresh-state", false, "give each unit of a script a new state")
}

func (c *command) selectionFlags() {
	c.suiteFlags("")
	c.scriptFlags()
	c.Flags().StringSliceVar(&c.request.Selection.Profiles, "profile", nil, "lua.Options `NAME`: default, small or growable")
	c.offer("profile", catalog.Profiles)
}

func (c *command) repoFlag(repo *string) {
	c.Flags().StringVar(repo, "repo", ".", "the engine's `DIR` in a git repository, or with --package that of the host module")
}

func (c *command) overwriteFlag() {
	c.Flags().BoolVar(&c.request.Output.Overwrite, "overwrite", false, "replace output that exists")
}

func (c *command) outputFlags() {
	c.Flags().StringVar(&c.request.Output.Path, "output", "", "write the evidence to this `FILE`")
	c.overwriteFlag()
}

func (c *command) stoppingFlags() {
	c.Flags().Var(counts(gate.MinPairs, collect.MostPairs).or0().into(&c.request.Pairs), "pairs",
		"least pairs of each workload; more give sharper ratios (default: 15 to 30, by workload)")
	c.Flags().Var(durations.or0().into(&c.request.MaxTime), "max-time",
		"stop sampling undecided workloads after this long (default: 1m, or 3 times the first pairs)")
}

func (c *command) benchtimeFlag() {
	benchtime := &c.request.Benchtime
	c.Flags().Var(value{kind: "DURATION|Nx", set: func(text string) (err error) {
		*benchtime = workload.Benchtime{}
		if count, isCount := strings.CutSuffix(text, "x"); isCount {
			benchtime.Units, err = counts(1, workload.LongUnitLimit).read(count)
		} else {
			benchtime.Time, err = durations.read(text)
		}
		if err != nil {
			return fmt.Errorf("%w, such as 5s or 100000x", err)
		}
		return nil
	}}, "benchtime", "length of each workload's longest samples (default: 1s for your own work, less for built-in workloads)")
}

// oneWorkload makes the command require one argument, the name of the only workload to run.
func (c *command) oneWorkload() {
	c.scriptFlags()
	c.ValidArgs = workloadNames()
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return fmt.Errorf("name one workload, as in `%s lua_to_go`; `embedbench list` shows them", c.CommandPath())
		}
		c.request.Selection.Suite, c.request.Selection.Only = catalog.All, args[0]
		return nil
	}
}

func noArguments(c *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes only flags, and %q is none; see `%s --help`", c.Name(), args[0], c.CommandPath())
	}
	return nil
}
