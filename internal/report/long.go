package report

import (
	"fmt"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
	"github.com/embedbench/embedbench/internal/workload"
)

// lateTable shows each cell's ratio from short pairs beside its ratio from long pairs.
func lateTable(cells []evidence.Cell) Table {
	t := Table{
		Title:   "Costs that appear only with age",
		Caption: "Early is the ratio in a process's first milliseconds, and late that of long runs, which the verdict goes by.",
		Columns: append([]Column{workloadColumn, {"metric", 8}}, figures("early", "late", "long pairs")...),
	}
	show := func(r *evidence.Reading) string {
		return RatioOf(evidence.Cell{Ratio: r.Ratio, FromZero: r.Ratio == nil}, 3)
	}
	for _, c := range cells {
		t.Add(c.Workload, string(c.Metric), show(c.Early), show(c.Late), fmt.Sprint(c.Late.Pairs))
	}
	return t
}

// noteLongRuns names the workloads that ran long only, on more cores, one at a time, or without a leak check.
func (d *Document) noteLongRuns(r *gate.Result) {
	var onlyLong, manyCores, uncounted []string
	procs := 0
	for _, w := range r.Policy.Workloads {
		if w.Long == nil {
			continue
		}
		if w.IsLong() {
			onlyLong = append(onlyLong, w.Name)
		}
		if w.Long.Procs > r.Policy.Host.Procs && w.Kind.Spec().UsersOwn {
			manyCores, procs = append(manyCores, w.Name), w.Long.Procs
		}
		if w.Kind == workload.Benchmark && r.Policy.Gates.Leaks != nil && len(w.Leaks()) == 0 {
			uncounted = append(uncounted, w.Name)
		}
		if w.Exclusive != "" {
			d.note("The processes of %s ran one at a time. With others alive: %s", w.Name, w.Exclusive)
		}
	}
	list := func(format string, names []string) {
		if len(names) > 0 {
			d.note(format, strings.Join(names, ", "))
		}
	}
	list("Judged on long runs alone, as short samples would be untrue or take longer: %.400s.", onlyLong)
	list(fmt.Sprintf("These have goroutines, so their long runs had %s: %%.400s.", Counted(procs, "core")), manyCores)
	list("Leaks were not judged, as too few iterations fit in --leak-time: %.400s.", uncounted)
}
