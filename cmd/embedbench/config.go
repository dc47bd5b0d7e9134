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
	"github.com/embedbench/embedbench/internal/render"
	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/workload"
)

// displaced maps a command-line flag to the other keys of the settings file that it overrides.
var displaced = map[string][]string{
	"package": append([]string{"suite", "profile", "worker"}, scriptKeys...),
	"script":  append([]string{"scripts"}, benchmarkKeys...),
	"suite":   benchmarkKeys, "profile": benchmarkKeys,
	"worker": append([]string{"engine", "build"}, benchmarkKeys...), "engine": {"worker"},
	"budget": {"write-budget"}, "write-budget": {"budget"},
}

// configFlag declares --config. Flags that the command line leaves out are then read from the settings file.
func (c *command) configFlag() {
	var path string
	c.Flags().Var(nonEmpty("FILE", &path, "a settings file, or /dev/null for none"), "config",
		"take other flags from this file (default: "+config.Name+", if there is one)")
	c.PersistentPreRunE = func(_ *cobra.Command, args []string) error {
		r, overridden, err := commandLine(c.Command, c.args)
		if err != nil {
			return err
		} else if len(overridden) > 0 {
			fmt.Fprintf(c.stderr, "only the last value counts of %s\n", strings.Join(overridden, ", "))
		}
		c.given = slices.Sorted(maps.Keys(r.values))
		setAside := c.displacedKeys(args)
		if path != "" {
			c.request.File, err = config.Read(path)
		} else {
			c.request.File, err = config.Find()
			setAside = append(setAside, c.onlyFromNamedFile...)
		}
		if err != nil {
			return err
		}
		c.request.Config, _ = c.request.File.Against(config.Baseline{}, evidence.Gates{})
		return c.applyConfig(r, c.request.File, setAside)
	}
}

// displacedKeys lists the settings keys that are overridden by the given flags or by a built-in workload argument.
func (c *command) displacedKeys(args []string) (keys []string) {
	for _, name := range c.given {
		keys = append(keys, displaced[name]...)
	}
	if len(args) == 1 && slices.Contains(workload.Names(catalog.BuiltIn()), args[0]) && !slices.Contains(c.given, "package") {
		keys = append(keys, benchmarkKeys...)
	}
	return keys
}

// takes reports whether a key of the settings file, with these values, applies to the command.
func (c *command) takes(key string, values []string) bool {
	switch key {
	case "scripts":
		key = "script"
	case "accept":
		return c.takesAccept
	case "format": // An unknown format is passed on, so that the flag reports the error.
		format := render.Format(strings.Join(values, ","))
		return slices.Contains(c.formats, format) || !slices.Contains(render.SampleFormats, format)
	}
	return c.Flags().Lookup(key) != nil
}

// applyConfig sets the flags that the command line left out from the file, and prints the keys that go unused.
func (c *command) applyConfig(r flagValues, file *config.File, setAside []string) error {
	known := knownKeys(c.Root())
	var taken []config.Flag
	var unused []string
	for _, setting := range file.Keys() {
		switch err := suggest.Check("key", setting.Name, known); {
		case err != nil:
			return fmt.Errorf("%s: line %d: %w", file.Path, setting.Line, err)
		case slices.Contains(c.given, setting.Name):
		case slices.Contains(setAside, setting.Name) || !c.takes(setting.Name, setting.Values):
			unused = append(unused, setting.Name)
		default:
			taken, r.values[setting.Name] = append(taken, setting), setting.Values
		}
	}
	idle, err := r.checkPreconditions(c.given)
	if err != nil {
		return err
	}
	for _, setting := range taken {
		switch {
		case slices.Contains(idle, setting.Name):
			unused = append(unused, setting.Name)
		case setting.Name == "scripts":
			c.request.Selection.ScriptEntries = file.LocatedScripts()
		case setting.Name == "accept":
			c.request.Gates.Accepted = file.Accept
		default:
			if err := setFlag(c.Flags(), c.Flags().Lookup(setting.Name), file, setting.Values); err != nil {
				return fmt.Errorf("%s: line %d: %w", file.Path, setting.Line, err)
			}
		}
	}
	if len(unused) > 0 {
		fmt.Fprintf(c.stderr, "%s: not used in this run: %s\n", file.Path, strings.Join(unused, ", "))
	}

	c.request.OtherWorkloads = slices.ContainsFunc(slices.Concat(c.given, unused), func(name string) bool {
		return slices.Contains([]string{"script", "scripts", "package", "bench"}, name)
	})
	b := &c.benchmarks
	b.HostGiven = slices.Contains(c.given, "host")
	if len(b.Packages) > 0 && !slices.Contains(c.given, "package") && b.Host == "" {
		b.Host = file.Dir() // The file's packages are relative to the file too.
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
