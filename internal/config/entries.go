package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/suggest"
	"github.com/embedbench/embedbench/internal/yamlfile"
)

func entriesOf[T any](list *yaml.Node, key string, read func(*yaml.Node) (T, error)) (entries []T, err error) {
	if list.Kind != yaml.SequenceNode && !isNull(list) {
		return nil, yamlfile.At(list, fmt.Errorf("%s must be a list; start each entry with a dash", key))
	}
	for _, node := range list.Content {
		entry, err := read(yamlfile.ResolveAlias(node))
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// maxAccepted bounds an accept entry's ratio field. It is large because for a leak the field is an absolute amount.
const maxAccepted = 1e12

func acceptanceOf(node *yaml.Node) (a evidence.Acceptance, err error) {
	keys := []string{"workload", "metric", "ratio", "reason"}
	fields, err := yamlfile.Fields(node, "an accept entry", keys)
	if err != nil {
		return a, err
	}
	values := map[string]string{}
	for _, key := range keys {
		value, err := valueOf(fields[key], key)
		// Whitespace is collapsed, so that rewrapping a reason does not make the entry look new.
		if values[key] = strings.Join(strings.Fields(value), " "); err == nil && values[key] == "" {
			err = yamlfile.At(fields[key], fmt.Errorf("the %s is empty; an accept entry needs one", key))
		}
		if err != nil {
			return a, err
		}
	}
	a = evidence.Acceptance{
		Workload: yamlfile.ResolveAlias(fields["workload"]).Value, Metric: metric.Metric(strings.ToLower(values["metric"])),
		Reason: values["reason"], Line: node.Line,
	}
	if err := suggest.Check("metric", a.Metric, metric.Gateable()); err != nil {
		return a, yamlfile.At(fields["metric"], err)
	}
	if a.Ratio, err = strconv.ParseFloat(values["ratio"], 64); err != nil || !(a.Ratio > 0 && a.Ratio <= maxAccepted) {
		return a, yamlfile.At(fields["ratio"], fmt.Errorf("%q is no ratio; write a number above 0, such as 1.25", values["ratio"]))
	}
	return a, nil
}

func checkOneEach(entries []evidence.Acceptance) error {
	lines := map[string]int{}
	for _, a := range entries {
		if first, repeated := lines[a.Cell()]; repeated {
			return fmt.Errorf("line %d: %s has an accept entry on line %d already; keep one of them", a.Line, a.Cell(), first)
		}
		lines[a.Cell()] = a.Line
	}
	return nil
}

func scriptOf(node *yaml.Node) (s catalog.ScriptEntry, err error) {
	if node.Kind == yaml.ScalarNode {
		s.File, err = valueOf(node, "a script")
		return s, err
	}
	fields, err := yamlfile.Fields(node, "a scripts entry", []string{"file"},
		"name", "global", "prelude", "call", "arg", "context", "fresh-state")
	if err != nil {
		return s, err
	}
	var faults []error
	text := func(key string) (value string) {
		if fields[key] != nil {
			value, err = valueOf(fields[key], key)
			faults = append(faults, err)
		}
		return value
	}
	list := func(key string) (values []string) {
		if fields[key] != nil {
			values, err = valuesOf(fields[key], key)
			faults = append(faults, err)
		}
		return values
	}
	onOrOff := func(key string) *bool {
		if fields[key] == nil {
			return nil
		}
		on, err := Switch(text(key))
		faults = append(faults, yamlfile.At(fields[key], err))
		return &on
	}
	s = catalog.ScriptEntry{
		File: text("file"), Name: text("name"), Globals: list("global"), Preludes: list("prelude"), Args: list("arg"), Call: text("call"),
		Context: onOrOff("context"), FreshState: onOrOff("fresh-state"),
	}
	return s, errors.Join(faults...)
}
