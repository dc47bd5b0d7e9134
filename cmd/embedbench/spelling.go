package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/embedbench/embedbench/internal/suggest"
)

// normalizeArgs rewrites the short form `embedbench -candidate BIN -runs 15` to `embedbench qualify --candidate BIN
// --runs 15`.
func normalizeArgs(root *cobra.Command, args []string) []string {
	if len(args) == 0 || slices.Contains([]string{"-h", "--help", "-v", "--version"}, args[0]) {
		return args
	}
	if args[0] == "-help" || args[0] == "-version" {
		return []string{"-" + args[0]}
	}
	if strings.HasPrefix(args[0], "-") {
		args = append([]string{"qualify"}, args...)
	}
	command, _, err := root.Find(args[:1])
	if err != nil || command.Name() != "qualify" {
		return args
	}
	args = slices.Clone(args)
	for i := 1; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if strings.HasPrefix(args[i], "-") && len(name) > 1 {
			args[i] = "--" + strings.TrimLeft(args[i], "-")
			if flag := command.Flags().Lookup(name); flag != nil && flag.NoOptDefVal == "" && !hasValue {
				i++ // The next word is a value, even if it starts with a dash.
			}
		}
	}
	return args
}

func explainFlagError(c *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		c.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		err = suggest.Unknown("flag", "--"+unknown.GetSpecifiedName(), names)
	}
	return fmt.Errorf("%w (see `%s --help`)", err, c.CommandPath())
}
