package main

import (
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/workload"
)

func words[S ~string](list []S) []string {
	plain := make([]string, len(list))
	for i, word := range list {
		plain[i] = string(word)
	}
	return plain
}

var workloadNames = sync.OnceValue(func() []string { return workload.Names(catalog.InSuite(catalog.All)) })

func (c *command) complete(flag string, directive cobra.ShellCompDirective, choices func(typed string) []string) {
	cobra.CheckErr(c.RegisterFlagCompletionFunc(flag,
		func(_ *cobra.Command, _ []string, typed string) (matches []string, _ cobra.ShellCompDirective) {
			for _, choice := range choices(typed) {
				if strings.HasPrefix(choice, typed) {
					matches = append(matches, choice)
				}
			}
			return matches, directive | cobra.ShellCompDirectiveNoFileComp
		}))
}

func (c *command) offer(flag string, choices []string) {
	c.complete(flag, cobra.ShellCompDirectiveDefault, func(string) []string { return choices })
}

// offerList completes the last item of a comma-separated list.
func (c *command) offerList(flag string, items []string) {
	c.complete(flag, cobra.ShellCompDirectiveNoSpace, func(typed string) (choices []string) {
		for _, item := range items {
			choices = append(choices, typed[:strings.LastIndex(typed, ",")+1]+item)
		}
		return choices
	})
}

func (c *command) offerCells(flag string) {
	c.complete(flag, cobra.ShellCompDirectiveNoSpace, func(string) (choices []string) {
		for _, w := range catalog.InSuite(catalog.All) {
			for _, m := range w.Ratios() {
				choices = append(choices, m.Of(w.Name)+"=")
			}
		}
		return choices
	})
}
