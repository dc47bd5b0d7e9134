package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/suggest"
)

var (
	scriptKeys    = []string{"script", "scripts", "global", "prelude", "call", "arg", "context", "fresh-state"}
	benchmarkKeys = []string{"package", "bench", "host", "reference-host", "skip-tests", "test-arg"}
	// displaced has the keys of the settings file that give way to a flag on the command line, besides its own.
	displaced = map[string][]string{
		"package": append([]string{"suite", "profile", "worker"}, scriptKeys...),
		"script":  append([]string{"scripts"}, benchmarkKeys...),
		"suite":   benchmarkKeys, "profile": benchmarkKeys,
		"worker": append([]string{"engine", "build"}, benchmarkKeys...), "engine": {"worker"},
		"budget": {"write-budget"}, "write-budget": {"budget"},
	}
)

// meantForCompare lists the keys that a command takes only from a file which --config names.
func meantForCompare(c *cobra.Command) (keys []string) {
	switch c.Name() {
	case "qualify": // Its sides are binaries, and its suite is fixed.
		keys = []string{"candidate", "reference", "suite", "filter"}
	case "report": // Evidence has the limits of its run.
		keys = []string{"ceiling", "max-cv"}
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
	c.PersistentPreRunE = func(c *cobra.Command, _ []string) (err error) {
		c.Flags().Visit(func(f *pflag.Flag) { s.given = append(s.given, f.Name) })
		ignored := slices.Clone(s.given)
		for _, name := range s.given {
			ignored = append(ignored, displaced[name]...)
			s.settings.OtherWorkloads = s.settings.OtherWorkloads || displaced[name] != nil || name == "bench"
		}
		if path != "" {
			s.settings.Config, err = config.Read(path)
		} else {
			s.settings.Config, err = config.Find()
			ignored = append(ignored, meantForCompare(c)...)
		}
		if err != nil {
			return err
		}
		return s.applyConfig(c, s.settings.Config, ignored)
	}
}

func (s *invocation) applyConfig(c *cobra.Command, file *config.File, ignored []string) error {
	keys := []string{"accept", "scripts"}
	for _, command := range c.Root().Commands() {
		command.Flags().VisitAll(func(f *pflag.Flag) { keys = append(keys, f.Name) })
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "config" || key == "help" })
	if !slices.Contains(s.given, "script") && len(file.Scripts) == 0 &&
		!slices.ContainsFunc(file.Flags, func(f config.Flag) bool { return f.Name == "script" }) {
		ignored = append(ignored, scriptKeys...) // They are for the scripts that a command line may name.
	}
	for _, setting := range file.Flags {
		err := suggest.Check("key", setting.Name, keys)
		if flag := c.Flags().Lookup(setting.Name); err == nil && flag != nil && !slices.Contains(ignored, flag.Name) {
			err = setFlag(c.Flags(), flag, file, setting.Values)
		}
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", file.Path, setting.Line, err)
		}
	}
	if selection := s.selections[c]; selection != nil && !slices.Contains(ignored, "scripts") {
		selection.ScriptEntries = file.LocatedScripts()
	}
	// The file's packages are relative to the file too.
	if b := &s.settings.Benchmarks; b.On() && !slices.Contains(s.given, "package") && b.Hosts.Candidate == "" {
		b.Hosts.Candidate = file.Dir()
	}
	return nil
}

func setFlag(flags *pflag.FlagSet, flag *pflag.Flag, file *config.File, values []string) error {
	switch {
	case flag.Name == "suite" || flag.Name == "metrics":
		values = []string{strings.Join(values, ",")}
	case len(values) != 1 && !strings.HasSuffix(flag.Usage, "(repeatable)"):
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
