package evidence

import "slices"

// A Function is a function of an engine, named as in a profile: lua.(*LState).Push.
type Function struct {
	Name string `json:"function"`
	// File is relative to the engine's module.
	File string `json:"file"`
	Line int    `json:"line"`
}

// NamedWorkloads is the most workloads that evidence names for one changed function.
const NamedWorkloads = 3

// A ChangedFunction is a function of the candidate that is missing or different in the reference.
type ChangedFunction struct {
	Function
	// Timed counts the selected workloads whose units run it, and Workloads names the first of those.
	Timed     int      `json:"timed"`
	Workloads []string `json:"workloads,omitempty"`
	// Untimed counts the workloads that run it only while they set up.
	Untimed int `json:"untimed"`
}

// Reach says how the two engines' code differs, and which of the differences the selected workloads run.
type Reach struct {
	Changed []ChangedFunction `json:"changed,omitempty"`
	// OutsideFunctions names the differences outside any function, which can affect any workload.
	OutsideFunctions []string `json:"unpinned,omitempty"`
	// Unknown, if set, is why there was no coverage build. No function then counts as reached.
	Unknown string `json:"unknown,omitempty"`
	// Affected is set if the user asked for only the workloads that reach a difference. LeftOut names the others.
	Affected bool     `json:"affected,omitempty"`
	LeftOut  []string `json:"left_out,omitempty"`
}

// Where lists the changed functions for which keep returns true. A nil Reach has none.
func (r *Reach) Where(keep func(ChangedFunction) bool) (functions []ChangedFunction) {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Changed), func(f ChangedFunction) bool { return !keep(f) })
}

// Unreached lists the changed functions that no selected workload runs.
func (r *Reach) Unreached() []ChangedFunction {
	return r.Where(func(f ChangedFunction) bool { return f.Timed+f.Untimed == 0 })
}

// Plus merges the Reach of two shards of one run. Either may be nil.
func (r *Reach) Plus(other *Reach) *Reach {
	if other == nil {
		return r
	} else if r == nil {
		return other
	}
	sum := *r
	sum.Changed, sum.LeftOut = slices.Clone(r.Changed), slices.Concat(r.LeftOut, other.LeftOut)
	for i := range min(len(sum.Changed), len(other.Changed)) {
		f, more := &sum.Changed[i], other.Changed[i]
		f.Timed, f.Untimed = f.Timed+more.Timed, f.Untimed+more.Untimed
		f.Workloads = slices.Concat(f.Workloads, more.Workloads)
		f.Workloads = f.Workloads[:min(len(f.Workloads), NamedWorkloads)]
	}
	return &sum
}
