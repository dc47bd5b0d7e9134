package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/suggest"
)

// displaced has the keys of the settings file that give way to a flag on the command line, besides its own.
var displaced = map[string][]string{
	"package": append([]string{"suite", "profile", "worker"}, scriptKeys...),
	"script":  append([]string{"scripts"}, benchmarkKeys...),
	"suite":   benchmarkKeys, "profile": benchmarkKeys,
	"worker": append([]string{"engine", "build"}, benchmarkKeys...), "engine": {"worker"},
	"budget": {"write-budget"}, "write-budget": {"budget"},
}

// meantForCompare lists the keys that a command takes only from a file which --config names.
func meantForCompare(c *cobra.Command) (keys []string) {
	switch c.Name() {
	case "qualify": // Its sides are binaries, and its suite is fixed.
		keys = []string{"candidate", "reference", "suite", "filter"}
	case "report": // Evidence has the limits of its run.
		keys = []string{"ceiling", "max-cv", "accept"}
		for _, m := range metric.Ratios() {
			keys = append(keys, m.Spec().Flag)
		}
	}
	return keys
}

// withConfig has a command take the flags that the command line leaves out from the settings file.
func (s *invocation) withConfig(c *cobra.Command) {
	var path string
	c.Flags().Var(nonEmpty("FILE", &path, "a settings file, or /dev/null for none"), "config",
		"take other flags from this file (default: "+config.Name+", if there is one)")
	c.PersistentPreRunE = func(c *cobra.Command, args []string) error {
		r, overridden, err := commandLine(c, s.args)
		if err != nil {
			return err
		} else if len(overridden) > 0 {
			fmt.Fprintf(s.stderr, "only the last value counts of %s\n", strings.Join(overridden, ", "))
		}
		s.given = slices.Sorted(maps.Keys(r.values))
		setAside := s.displacedKeys(args)
		if path != "" {
			s.settings.Config, err = config.Read(path)
		} else {
			s.settings.Config, err = config.Find()
			setAside = append(setAside, meantForCompare(c)...)
		}
		if err != nil {
			return err
		}
		return s.applyConfig(r, s.settings.Config, setAside)
	}
}

// displacedKeys lists the keys that give way to the command line's flags, or to a built-in workload that it names.
func (s *invocation) displacedKeys(args []string) (keys []string) {
	for _, name := range s.given {
		keys = append(keys, displaced[name]...)
	}
	if len(args) == 1 && slices.Contains(evidence.Names(catalog.BuiltIn()), args[0]) && !slices.Contains(s.given, "package") {
		keys = append(keys, benchmarkKeys...)
	}
	return keys
}

// takes reports whether a command has any use for a key with these values.
func (s *invocation) takes(c *cobra.Command, key string, values []string) bool {
	switch key {
	case "scripts":
		return s.selections[c] != nil
	case "accept":
		return slices.Contains([]string{"compare", "bisect", "history", "report"}, c.Name())
	case "format": // One that no command has is left for the flag to refuse.
		format := report.Format(strings.Join(values, ","))
		return slices.Contains(s.formats[c], format) || !slices.Contains(report.SampleFormats, format)
	}
	return c.Flags().Lookup(key) != nil
}

// applyConfig sets the flags that the command line has left out, and names the keys that it does not use.
func (s *invocation) applyConfig(r request, file *config.File, setAside []string) error {
	c, known := r.command, knownKeys(r.command.Root())
	var taken []config.Flag
	var unused []string
	for _, setting := range file.Keys() {
		switch err := suggest.Check("key", setting.Name, known); {
		case err != nil:
			return fmt.Errorf("%s: line %d: %w", file.Path, setting.Line, err)
		case slices.Contains(s.given, setting.Name):
		case slices.Contains(setAside, setting.Name) || !s.takes(c, setting.Name, setting.Values):
			unused = append(unused, setting.Name)
		default:
			taken, r.values[setting.Name] = append(taken, setting), setting.Values
		}
	}
	idle, err := r.checkPreconditions(s.given)
	if err != nil {
		return err
	}
	for _, setting := range taken {
		switch {
		case slices.Contains(idle, setting.Name):
			unused = append(unused, setting.Name)
		case setting.Name == "scripts":
			s.selections[c].ScriptEntries = file.LocatedScripts()
		case setting.Name == "accept":
			s.accepted = file.Accept
		default:
			if err := setFlag(c.Flags(), c.Flags().Lookup(setting.Name), file, setting.Values); err != nil {
				return fmt.Errorf("%s: line %d: %w", file.Path, setting.Line, err)
			}
		}
	}
	if len(unused) > 0 {
		fmt.Fprintf(s.stderr, "%s: not used in this run: %s\n", file.Path, strings.Join(unused, ", "))
	}

	s.settings.OtherWorkloads = slices.ContainsFunc(slices.Concat(s.given, unused), func(name string) bool {
		return slices.Contains([]string{"script", "scripts", "package", "bench"}, name)
	})
	b := &s.settings.Benchmarks
	b.HostGiven = slices.Contains(s.given, "host")
	if b.On() && !slices.Contains(s.given, "package") && b.Hosts.Candidate == "" {
		b.Hosts.Candidate = file.Dir() // The file's packages are relative to the file too.
	}
	return nil
}

func knownKeys(root *cobra.Command) []string {
	keys := []string{"accept", "scripts"}
	for _, command := range root.Commands() {
		command.Flags().VisitAll(func(f *pflag.Flag) { keys = append(keys, f.Name) })
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "config" || key == "help" })
}

func setFlag(flags *pflag.FlagSet, flag *pflag.Flag, file *config.File, values []string) error {
	switch {
	case flag.Name == "suite" || flag.Name == "metrics":
		values = []string{strings.Join(values, ",")}
	case len(values) != 1 && !takesList(flag):
		return fmt.Errorf("%s takes one value, and no list; put it in quotes if it starts with a bracket", flag.Name)
	case flag.Value.Type() == "bool":
		on, err := config.Switch(values[0])
		if err != nil {
			return fmt.Errorf("%s: %w", flag.Name, err)
		}
		values = []string{strconv.FormatBool(on)}
	}
	for _, value := range values {
		if err := flags.Set(flag.Name, file.Located(flag.Name, value)); err != nil {
			return err
		}
	}
	return nil
}
