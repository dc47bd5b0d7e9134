package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/metric"
)

// This file finds flags that would have no effect. On the command line such a flag is an error. In the settings file,
// which serves many commands, it is ignored with a notice.

var (
	scriptKeys    = []string{"script", "scripts", "global", "prelude", "call", "arg", "context", "fresh-state"}
	benchmarkKeys = []string{"package", "bench", "host", "reference-host", "skip-tests", "test-arg"}
)

// flagValues are the values of a command's flags, from the command line or the settings file.
type flagValues struct {
	command *cobra.Command
	values  map[string][]string
}

func (r flagValues) has(flag string) bool { return len(r.values[flag]) > 0 }

// isOn reports whether a flag's last value, or else its default, is neither false nor 0.
func (r flagValues) isOn(flag string) bool {
	value := r.command.Flags().Lookup(flag).DefValue
	if values := r.values[flag]; len(values) > 0 {
		value = values[len(values)-1]
	}
	on, err := config.Switch(value)
	return value != "0" && (on || err != nil)
}

// judges reports whether --metrics is unset or includes any of the metrics.
func (r flagValues) judges(metrics ...metric.Metric) bool {
	listed := strings.FieldsFunc(strings.Join(r.values["metrics"], ","), func(c rune) bool { return c == ',' || c == ' ' })
	return len(listed) == 0 || slices.ContainsFunc(metrics, func(m metric.Metric) bool { return slices.Contains(listed, string(m)) })
}

// A precondition is what some flags need in order to do anything.
type precondition struct {
	flags []string
	holds func(flagValues) bool
	// advice follows the flag's name in the error.
	advice string
	// selectsWork makes it an error in the settings file too, as ignoring workloads could give a false pass.
	selectsWork bool
}

func preconditions() []precondition {
	const otherRun = "cannot go with --package; make that another run"
	onBenchmarks := func(r flagValues) bool { return r.has("package") }
	notOnBenchmarks := func(r flagValues) bool { return !onBenchmarks(r) }
	all := []precondition{
		{flags: benchmarkKeys, holds: onBenchmarks, advice: "is for Go benchmarks; select them with --package ./..."},
		{flags: []string{"suite", "script", "scripts", "profile", "worker"}, holds: notOnBenchmarks, advice: otherRun, selectsWork: true},
		{flags: []string{metric.Retained.Spec().Flag}, holds: notOnBenchmarks, advice: "has no cell among Go benchmarks; drop it"},
		{
			flags: append([]string{"ignore-script-output"}, scriptKeys...), advice: "is for scripts; name one with --script",
			holds: func(r flagValues) bool { return r.has("script") || r.has("scripts") },
		},
		{
			flags: []string{"overwrite"}, advice: "has no output to replace; name one, or drop it",
			holds: func(r flagValues) bool { return r.has("output") || r.has("out") },
		},
		{
			flags: []string{"engine"}, advice: "does nothing, as every engine has the same workloads; drop it, or name a --function",
			holds: func(r flagValues) bool { return r.command.Name() != "list" || r.has("function") },
		},
		{
			flags: []string{"build"}, advice: "does nothing, as this list builds nothing; drop it",
			holds: func(r flagValues) bool { return r.command.Name() != "list" || r.has("function") || onBenchmarks(r) },
		},
	}
	ofMetrics := func(flags []string, metrics ...metric.Metric) {
		all = append(all, precondition{
			flags: flags, holds: func(r flagValues) bool { return r.judges(metrics...) },
			advice: fmt.Sprintf("does nothing, as --metrics leaves %s out; drop it, or add that", metrics[0]),
		})
	}
	for _, m := range metric.Ratios() {
		ofMetrics([]string{m.Spec().Flag}, m)
	}
	leakFlags := []string{"leak-time"}
	for _, m := range metric.Leaks() {
		limits := []string{m.Spec().Flag + "-allowance", m.Spec().Flag + "-tolerance"}
		ofMetrics(limits, m)
		leakFlags = append(leakFlags, limits...)
	}
	ofMetrics([]string{"leaks", "leak-time"}, metric.Leaks()...)
	return append(all, precondition{
		flags: leakFlags, holds: func(r flagValues) bool { return r.isOn("leaks") },
		advice: "is for the leak gate, which is off; pass --leaks, or drop it",
	})
}

// checkPreconditions rejects a command-line flag that has no effect, and returns the settings keys that have none.
func (r flagValues) checkPreconditions(given []string) (idleKeys []string, err error) {
	for _, p := range preconditions() {
		for _, name := range p.flags {
			// A flag that is set to false or 0 needs no precondition.
			switch asks := r.has(name) && (name == "scripts" || r.isOn(name)); {
			case !asks || p.holds(r):
			case slices.Contains(given, name) || p.selectsWork:
				return nil, fmt.Errorf("--%s %s", name, p.advice)
			default:
				idleKeys = append(idleKeys, name)
			}
		}
	}
	return idleKeys, nil
}

// singleUseFlags may be given only once. Each maps to advice on how to ask for several values.
var singleUseFlags = map[string]string{
	"call": "give the file a scripts entry for each call in " + config.Name, "suite": "join them with commas",
	"filter": "join them with |", "bench": "join them with |", "function": "join them with |",
	"shard": "make a run for each", "budget": "make a run for each",
}

// commandLine parses the arguments again to collect every value of each flag. Repeating one of singleUseFlags is an
// error. For other single-valued flags the last value wins, and their names are returned in overridden.
func commandLine(c *cobra.Command, args []string) (r flagValues, overridden []string, err error) {
	r = flagValues{c, map[string][]string{}}
	flags := pflag.NewFlagSet(c.Name(), pflag.ContinueOnError)
	flags.AddFlagSet(c.Flags())
	err = flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		r.values[flag.Name] = append(r.values[flag.Name], value)
		return nil
	})
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		switch values := slices.Compact(slices.Clone(r.values[name])); {
		case len(values) == 1 || takesList(flags.Lookup(name)) || name == "metrics":
		case singleUseFlags[name] != "":
			return r, nil, fmt.Errorf("--%s takes one value, and is given %q; %s", name, values, singleUseFlags[name])
		default:
			overridden = append(overridden, "--"+name)
		}
	}
	return r, overridden, err
}
