package budget

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/outcome"
	"github.com/embedbench/embedbench/internal/workload"
	"github.com/embedbench/embedbench/internal/yamlfile"
)

// Pin makes the result's figures the baselines and saves the file. Lines that were not measured stay as they are, and
// lines that the user removed are not added again.
func (f *File) Pin(result *gate.Result) (*outcome.Pinning, error) {
	pinning := &outcome.Pinning{Path: f.path, Changes: []outcome.Change{}}
	has, budgeted := map[string]bool{}, map[string]bool{}
	for _, l := range f.lines {
		has[keyOf(l.Allowance)], budgeted[l.Workload] = true, true
		if change := l.repin(result); change.After != change.Before {
			pinning.Changes = append(pinning.Changes, change)
		}
	}

	pinned := yamlfile.Index(f.digests)
	program := catalog.WithFiles(minimalProgram, nil)
	for _, w := range append(slices.Clip(result.Policy.Workloads), program) {
		if digest := pinned[w.Name]; digest != nil {
			digest.SetString(w.Digest)
			continue
		}
		for _, a := range defaultLines(w) {
			if !has[keyOf(a)] && f.add(a, result) {
				pinning.Added++
				budgeted[w.Name] = true
			}
		}
		if budgeted[w.Name] {
			put(f.digests, w.Name, text(w.Digest))
		}
	}
	id := result.Policy.Workers.Candidate.Engine
	id.Dir = "" // The file is shared, and the folder is this machine's.
	f.version.SetString(id.String())
	f.version.Style = 0
	return pinning, f.save()
}

func keyOf(a evidence.Allowance) string { return a.Metric.Of(a.Workload) }

// defaultLines are those that a workload gets when it is first pinned.
func defaultLines(w workload.Workload) (lines []evidence.Allowance) {
	kind := w.Kind.Spec()
	for _, m := range metricsOf(w) {
		if w.Kind == workload.Retained && m != metric.Retained && m != metric.PeakRSS || kind.Statistic != "" && m != metric.Wall {
			continue
		}
		// The user's own work is sized by time, so its peak memory depends on the machine, as times do.
		warnOnly := m.IsTime() || m == metric.PeakRSS && kind.UsersOwn
		lines = append(lines, evidence.Allowance{Workload: w.Name, Metric: m, WarnOnly: warnOnly, Statistic: kind.Statistic})
	}
	return lines
}

// baselineOf returns 0 if the minimum, which a zero budget judges, is 0, or else the figure a positive budget judges.
func baselineOf(a evidence.Allowance, result *gate.Result) (float64, bool) {
	a.Budget = 0
	if least, ok := result.Measured(a); !ok || least == 0 {
		return 0, ok
	}
	a.Budget = 1
	return result.Measured(a)
}

func (l *line) repin(result *gate.Result) outcome.Change {
	inUnit := func(amount float64) float64 { return rounded(amount / l.unit.size) }
	change := outcome.Change{Before: l.Allowance, HandSet: l.Budget != withHeadroom(l.Metric, inUnit(l.Baseline))*l.unit.size}
	if amount, ok := baselineOf(l.Allowance, result); ok {
		l.Baseline = l.set(l.baseline, inUnit(amount))
		if !change.HandSet {
			l.Budget = l.set(l.budget, withHeadroom(l.Metric, inUnit(amount)))
		}
	}
	change.After = l.Allowance
	return change
}

// set writes an amount in the line's unit, and returns it in base units.
func (l *line) set(node *yaml.Node, amount float64) float64 {
	node.Kind, node.Tag, node.Style, node.Value = yaml.ScalarNode, "", 0, strconv.FormatFloat(amount, 'f', -1, 64)
	return amount * l.unit.size
}

func (f *File) add(a evidence.Allowance, result *gate.Result) bool {
	amount, ok := baselineOf(a, result)
	if !ok {
		return false
	}
	l := &line{Allowance: a, unit: unitFor(a.Metric, amount), baseline: &yaml.Node{}, budget: &yaml.Node{}}
	l.repin(result)
	entry, severity := &yaml.Node{Kind: yaml.MappingNode}, "fail"
	if a.WarnOnly {
		severity = "warn"
	}
	put(entry, "baseline", l.baseline)
	put(entry, "budget", l.budget)
	put(entry, "unit", text(l.unit.name))
	put(entry, "comparator", text("<="))
	put(entry, "severity", text(severity))
	if a.Statistic != "" {
		put(entry, "statistic", text(a.Statistic))
	}
	put(f.metrics, keyOf(a), entry)
	return true
}

func text(value string) *yaml.Node {
	node := &yaml.Node{}
	node.SetString(value)
	return node
}

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Style, mapping.Content = 0, append(mapping.Content, text(key), value)
}
