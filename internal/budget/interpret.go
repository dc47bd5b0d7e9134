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
	"github.com/embedbench/embedbench/internal/workload"
	"github.com/embedbench/embedbench/internal/yamlfile"
)

func (f *File) interpret(selected []workload.Workload) error {
	top, err := yamlfile.Fields(f.document.Content[0], "the budget", []string{"format", "baseline_version", "digest", "metrics"})
	if err != nil {
		return err
	}
	if format := top["format"]; format.Value != strconv.Itoa(Format) {
		return yamlfile.At(format, fmt.Errorf("the format is %q and this embedbench reads %d; use the release that wrote it",
			format.Value, Format))
	}
	f.version, f.digests, f.metrics = top["baseline_version"], top["digest"], top["metrics"]
	if err := errors.Join(yamlfile.CheckMapping(f.digests, "digest"), yamlfile.CheckMapping(f.metrics, "metrics")); err != nil {
		return err
	}

	// A script that is pinned but not selected is known, and will fail as not measured.
	known := map[string]workload.Workload{}
	for name := range yamlfile.Index(f.digests) {
		known[name] = catalog.Script(name, "")
	}
	for _, w := range slices.Concat(catalog.BuiltIn(), selected, []workload.Workload{minimalProgram}) {
		known[w.Name] = w
	}
	for pair := range slices.Chunk(f.metrics.Content, 2) {
		l := &line{}
		if l.Allowance, err = subjectOf(pair[0].Value, known); err != nil {
			return yamlfile.At(pair[0], err)
		}
		if err := l.interpret(pair[1], pair[0].Value); err != nil {
			return err
		}
		f.lines = append(f.lines, l)
	}
	return nil
}

// minimalProgram is a pseudo-workload for the budget on the size of the smallest program that links the engine.
var minimalProgram = workload.Workload{Name: evidence.MinimalProgram}

// metricsOf lists what a workload can have a budget for.
func metricsOf(w workload.Workload) []metric.Metric {
	switch {
	case w.Name == minimalProgram.Name:
		return []metric.Metric{metric.Size}
	case w.Kind == workload.ColdStart:
		return []metric.Metric{metric.Wall}
	}
	return w.Kind.Measured()
}

func subjectOf(key string, known map[string]workload.Workload) (evidence.Allowance, error) {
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
	values, err := yamlfile.Fields(node, key, []string{"baseline", "budget", "unit"}, "comparator", "severity", "statistic")
	if err != nil {
		return err
	}
	var faults []error
	choice := func(key string, choices []string) string {
		if node := values[key]; node != nil {
			value := strings.ToLower(node.Value)
			faults = append(faults, yamlfile.At(node, suggest.Check(key, value, choices)))
			return value
		}
		return ""
	}
	amount := func(node *yaml.Node) float64 {
		x, err := strconv.ParseFloat(strings.TrimSpace(node.Value), 64)
		if err != nil || !isAmount(x) {
			faults = append(faults, yamlfile.At(node,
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
		return yamlfile.At(values["unit"], fmt.Errorf("%q is no unit of %s; use one of %q", values["unit"].Value, l.Metric, unitNames))
	}
	l.baseline, l.budget = values["baseline"], values["budget"]
	l.Baseline, l.Budget = amount(l.baseline), amount(l.budget)
	l.Comparator = cmp.Or(choice("comparator", []string{"<=", "<"}), "<=")
	l.WarnOnly = choice("severity", []string{"fail", "warn"}) == "warn"
	l.Statistic = choice("statistic", gate.Statistics)
	return errors.Join(faults...)
}
