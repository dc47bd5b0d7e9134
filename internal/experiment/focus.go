package experiment

import (
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/workload"
)

// focusOn returns longer long-sample lengths for a few built-in workloads that together time every changed function. For
// each function it picks the workload that runs the fewest functions, or any workload if only changes outside functions
// exist (outside). The first gets catalog.FullLength, as under go test. The rest share half of that.
func focusOn(changed []int, outside bool, workloads []workload.Workload, traces []collect.Trace) map[string]time.Duration {
	canLengthen := func(w workload.Workload) bool {
		recipe := catalog.RecipeOf(w) // A second on every core would keep all other pairs waiting.
		return w.Kind.Spec().Repeats && recipe.Long < catalog.FullLength && !recipe.EveryCore
	}
	var picked []int
	for _, number := range changed {
		times := func(i int) bool {
			timed, _ := traces[i].Runs(number)
			return timed && canLengthen(workloads[i])
		}
		narrowest := -1
		for i := range workloads {
			if times(i) && (narrowest < 0 || len(traces[i].Timed) < len(traces[narrowest].Timed)) {
				narrowest = i
			}
		}
		if narrowest >= 0 && !slices.ContainsFunc(picked, times) {
			picked = append(picked, narrowest)
		}
	}
	if first := slices.IndexFunc(workloads, canLengthen); len(picked) == 0 && outside && first >= 0 {
		picked = []int{first}
	}
	focus := map[string]time.Duration{}
	for place, i := range picked {
		focus[workloads[i].Name] = catalog.FullLength
		if place > 0 {
			focus[workloads[i].Name] /= time.Duration(2 * (len(picked) - 1))
		}
	}
	return focus
}
