package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/suggest"
)

// Each flag is declared once here, so that it means the same in every command.

func (s *invocation) formatFlag(c *cobra.Command, formats []report.Format) {
	s.formats[c] = formats
	c.Flags().Var(value{"format", func(text string) error {
		s.format = report.Format(text)
		return suggest.Check("format", s.format, formats)
	}, func() string { return string(s.format) }}, "format", "what to print: "+strings.Join(words(formats), ", "))
	offer(c, "format", words(formats))
}

func (s *invocation) workerFlags(c *cobra.Command) {
	flags, limits := c.Flags(), &s.settings.Limits
	flags.Uint64Var((*uint64)(&s.settings.Seed), "seed", 1, "seed for the order of samples and the link layouts")
	flags.Var(durations.into(&limits.Timeout), "timeout", "limit on one worker process")
	flags.Var(sizes.into(&limits.Memory), "max-memory", "limit on one worker's resident memory")
	flags.Var(counts(1, 256).into(&limits.Procs), "procs", "GOMAXPROCS of each worker; unless given, Go benchmarks with goroutines get every core")
	flags.Var(counts(1, 1024).or0().into(&s.settings.Jobs), "jobs",
		"cores to sample on at once (default: every free performance core)")
	flags.BoolVar(&s.settings.Pin, "pin", true, "hold workers to their cores, where the system can")
	flags.BoolVar(&s.settings.WaitClock, "wait-clock", true,
		"leave the wait for a core out of wall time, where the system tells it")
}

func (s *invocation) pairFlags(c *cobra.Command) {
	c.Flags().BoolVar(&s.settings.BackToBack, "back-to-back", false,
		"run whole samples one after the other, in place of short turns")
}

func engineFlag(c *cobra.Command, name string, spec *string, fallback, usage string) {
	*spec = fallback
	c.Flags().Var(nonEmpty("ENGINE", spec, "a release (v1.1.2), module@version, a folder, or DIR@REF"), name, usage)
}

func engineFlags(c *cobra.Command, specs *side.Pair[string]) {
	engineFlag(c, "candidate", &specs.Candidate, ".", "the engine to judge: a release, module@version, a folder, or DIR@REF")
	engineFlag(c, "reference", &specs.Reference, "", "the engine to judge it against (default: the frozen gopher-lua v1.1.1)")
}

func suiteFlags(c *cobra.Command, selection *catalog.Selection, suite string) {
	usage := "built-in workloads: core, host, language, several with commas, or all"
	if suite == "" {
		usage += " (default: all, or none with --script)"
	}
	c.Flags().StringVar(&selection.Suite, "suite", suite, usage)
	c.Flags().StringVar(&selection.Filter, "filter", "", "run only the workloads whose names match this `REGEXP`")
	offerList(c, "suite", catalog.Suites)
	offer(c, "filter", workloadNames())
}

func (s *invocation) scriptFlags(c *cobra.Command, selection *catalog.Selection) {
	s.selections[c] = selection
	c.Flags().StringArrayVar(&selection.Scripts, "script", nil,
		"your own workload: a Lua `FILE`, or a folder of them (repeatable)")
	flags, f := c.Flags(), &selection.ScriptFlags
	flags.StringArrayVar(&f.Globals, "global", nil,
		"`NAME=FILE`: a JSON or YAML file becomes a global of each script (repeatable)")
	flags.StringArrayVar(&f.Preludes, "prelude", nil,
		"a Lua `FILE` to run before each script, in place of the host's modules (repeatable)")
	flags.StringVar(&f.Call, "call", "", "a script's chunk is set-up, and a unit is one call of the function `NAME`")
	flags.StringArrayVar(&f.Args, "arg", nil, "a JSON or YAML `FILE` with an argument of --call (repeatable)")
	flags.BoolVar(&f.Context, "context", false, "run scripts under a cancellable context")
	flags.BoolVar(&f.FreshState, "fresh-state", false, "give each unit of a script a new state")
}

func (s *invocation) selectionFlags(c *cobra.Command, selection *catalog.Selection) {
	suiteFlags(c, selection, "")
	s.scriptFlags(c, selection)
	c.Flags().StringSliceVar(&selection.Profiles, "profile", nil, "lua.Options `NAME`: default, small or growable (repeatable)")
	offer(c, "profile", catalog.Profiles)
}

func repoFlag(c *cobra.Command, repo *string) {
	c.Flags().StringVar(repo, "repo", ".", "the engine's `DIR` in a git repository, or with --package that of the host module")
}

func overwriteFlag(c *cobra.Command, overwrite *bool) {
	c.Flags().BoolVar(overwrite, "overwrite", false, "replace output that exists")
}

func outputFlags(c *cobra.Command, output *plan.Output) {
	c.Flags().StringVar(&output.Path, "output", "", "write the evidence to this `FILE`")
	overwriteFlag(c, &output.Overwrite)
}

func stoppingFlags(c *cobra.Command, pairs *int, maxTime *time.Duration) {
	c.Flags().Var(counts(gate.MinPairs, collect.MostPairs).or0().into(pairs), "pairs",
		"least pairs of each workload; more give sharper ratios (default: 15 to 30, by workload)")
	c.Flags().Var(durations.or0().into(maxTime), "max-time",
		"stop sampling undecided workloads after this long (default: 1m, or 3 times the first pairs)")
}

func benchtimeFlag(c *cobra.Command, benchtime *evidence.Benchtime) {
	c.Flags().Var(value{kind: "DURATION|Nx", set: func(text string) (err error) {
		*benchtime = evidence.Benchtime{}
		if count, isCount := strings.CutSuffix(text, "x"); isCount {
			benchtime.Units, err = counts(1, evidence.LongUnitLimit).read(count)
		} else {
			benchtime.Time, err = durations.read(text)
		}
		if err != nil {
			return fmt.Errorf("%w, such as 5s or 100000x", err)
		}
		return nil
	}}, "benchtime", "length of each workload's longest samples (default: 1s for your own work, less for built-in workloads)")
}

// oneWorkload takes a command's argument as the only workload of a selection.
func (s *invocation) oneWorkload(c *cobra.Command, selection *catalog.Selection) {
	s.scriptFlags(c, selection)
	c.ValidArgs = workloadNames()
	c.Args = func(c *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return fmt.Errorf("name one workload, as in `%s lua_to_go`; `embedbench list` shows them", c.CommandPath())
		}
		selection.Suite, selection.Only = catalog.All, args[0]
		return nil
	}
}

func noArguments(c *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes only flags, and %q is none; see `%s --help`", c.Name(), args[0], c.CommandPath())
	}
	return nil
}
