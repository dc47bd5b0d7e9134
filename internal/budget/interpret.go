package budget

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/suggest"
)

func at(node *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", node.Line, err)
}

// index gives a mapping's values by key.
func index(mapping *yaml.Node) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		values[pair[0].Value] = pair[1]
	}
	return values
}

// checkMapping refuses anything but a mapping without repeated keys.
func checkMapping(node *yaml.Node, what string) error {
	if node.Kind != yaml.MappingNode {
		return at(node, fmt.Errorf("%s must be indented `key: value` lines, written out in full", what))
	}
	firstLine := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if first, repeated := firstLine[key.Value]; repeated {
			return at(key, fmt.Errorf("%q is a duplicate of line %d; keep one of them", key.Value, first))
		}
		firstLine[key.Value] = key.Line
	}
	return nil
}

// fields reads a mapping with fixed keys.
func fields(node *yaml.Node, what string, required []string, optional ...string) (map[string]*yaml.Node, error) {
	if err := checkMapping(node, what); err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if err := suggest.Check("key", pair[0].Value, slices.Concat(required, optional)); err != nil {
			return nil, at(pair[0], err)
		}
	}
	values := index(node)
	for _, key := range required {
		if values[key] == nil {
			return nil, at(node, fmt.Errorf("%s lacks the key %q; add it", what, key))
		}
	}
	return values, nil
}

func (f *File) interpret(selected []evidence.Workload) error {
	top, err := fields(f.document.Content[0], "the budget", []string{"format", "baseline_version", "digest", "metrics"})
	if err != nil {
		return err
	}
	if format := top["format"]; format.Value != strconv.Itoa(Format) {
		return at(format, fmt.Errorf("the format is %q and this embedbench reads %d; use the release that wrote it",
			format.Value, Format))
	}
	f.version, f.digests, f.metrics = top["baseline_version"], top["digest"], top["metrics"]
	if err := errors.Join(checkMapping(f.digests, "digest"), checkMapping(f.metrics, "metrics")); err != nil {
		return err
	}

	// A script that is pinned but not selected is known, and will fail as not measured.
	known := map[string]evidence.Workload{}
	for name := range index(f.digests) {
		known[name] = catalog.Script(name, "")
	}
	for _, w := range slices.Concat(catalog.BuiltIn(), selected, []evidence.Workload{minimalProgram}) {
		known[w.Name] = w
	}
	for pair := range slices.Chunk(f.metrics.Content, 2) {
		l := &line{}
		if l.Allowance, err = subjectOf(pair[0].Value, known); err != nil {
			return at(pair[0], err)
		}
		if err := l.interpret(pair[1], pair[0].Value); err != nil {
			return err
		}
		f.lines = append(f.lines, l)
	}
	return nil
}

// minimalProgram stands in for a workload in the line for its size.
var minimalProgram = evidence.Workload{Name: evidence.MinimalProgram}

// metricsOf lists what a workload can have a budget for.
func metricsOf(w evidence.Workload) []metric.Metric {
	switch {
	case w.Name == minimalProgram.Name:
		return []metric.Metric{metric.Size}
	case w.Kind == evidence.ColdStart:
		return []metric.Metric{metric.Wall}
	}
	return w.Kind.Measured()
}

func subjectOf(key string, known map[string]evidence.Workload) (evidence.Allowance, error) {
	colon := strings.LastIndex(key, ":")
	if colon < 0 {
		return evidence.Allowance{}, fmt.Errorf("%q is no metric; write WORKLOAD:METRIC, such as state_full:bytes", key)
	}
	a := evidence.Allowance{Workload: key[:colon], Metric: metric.Metric(key[colon+1:])}
	w, ok := known[a.Workload]
	if !ok {
		return a, suggest.Unknown("workload", a.Workload, slices.Sorted(maps.Keys(known)))
	}
	return a, suggest.Check("metric", a.Metric, metricsOf(w))
}

func (l *line) interpret(node *yaml.Node, key string) error {
	values, err := fields(node, key, []string{"baseline", "budget", "unit"}, "comparator", "severity", "statistic")
	if err != nil {
		return err
	}
	var faults []error
	choice := func(key string, choices []string) string {
		if node := values[key]; node != nil {
			value := strings.ToLower(node.Value)
			faults = append(faults, at(node, suggest.Check(key, value, choices)))
			return value
		}
		return ""
	}
	amount := func(node *yaml.Node) float64 {
		x, err := strconv.ParseFloat(strings.TrimSpace(node.Value), 64)
		if err != nil || !isAmount(x) {
			faults = append(faults, at(node,
				fmt.Errorf("%q is no amount; write a plain number such as 1234.5, and its unit under `unit`", node.Value)))
		}
		return x * l.unit.size
	}
	var unitNames []string
	for _, u := range unitsOf(l.Metric) {
		unitNames = append(unitNames, u.name)
		// No two units differ in letter case alone.
		if strings.EqualFold(u.name, strings.TrimSpace(values["unit"].Value)) {
			l.unit = u
		}
	}
	if l.unit.name == "" {
		return at(values["unit"], fmt.Errorf("%q is no unit of %s; use one of %q", values["unit"].Value, l.Metric, unitNames))
	}
	l.baseline, l.budget = values["baseline"], values["budget"]
	l.Baseline, l.Budget = amount(l.baseline), amount(l.budget)
	l.Comparator = cmp.Or(choice("comparator", []string{"<=", "<"}), "<=")
	l.WarnOnly = choice("severity", []string{"fail", "warn"}) == "warn"
	l.Statistic = choice("statistic", gate.Statistics)
	return errors.Join(faults...)
}
