package sizing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// Options say what samples are needed for.
type Options struct {
	// Timed is set if times are judged, and not only memory.
	Timed bool
	// Pairs is the user's minimum number of pairs, or 0.
	Pairs int
	// Benchtime is the user's length of long samples. Without one, Focus lengthens those of some workloads, by name.
	Benchtime workload.Benchtime
	Focus     map[string]time.Duration
	// NoLong leaves long samples out, and keeps to the host's GOMAXPROCS.
	NoLong bool
	// CheckScripts requires scripts to give the same output on both engines.
	CheckScripts bool
	// StopOverruns stops a candidate that is far slower than the reference on a growth workload, as an overrun.
	StopOverruns bool
}

// Sized is the outcome of Size. Each workload is in one of its lists.
type Sized struct {
	Workloads []workload.Workload
	Overruns  []evidence.Overrun
	// Skipped are those that the reference gets wrong.
	Skipped  []evidence.Skip
	Failures []evidence.Failure
}

type trialRunner struct{ *collect.Sampler }

// A subject is a workload being sized, with its trials so far.
type subject struct {
	workload.Workload
	sizer       sizer
	short, long trials
	overrun     *evidence.Overrun
	err         error
	// referenceFault is set if err is a wrong result or a hang of the reference.
	referenceFault error
}

// Size runs trials of each workload, and picks its units and methods. A workload's own failure goes in Sized.
func Size(ctx context.Context, sampler *collect.Sampler, workloads []workload.Workload, o Options) (sized Sized, err error) {
	s := trialRunner{sampler}
	subjects := make([]*subject, len(workloads))
	for i, w := range workloads {
		subjects[i] = &subject{Workload: w, sizer: sizer{o, catalog.RecipeOf(w), s.Host, s.Cores, s.BackToBack}}
		if !o.NoLong {
			subjects[i].Procs = subjects[i].sizer.longProcs(w, w.Parallel)
		}
	}
	if err := s.tryAll(ctx, subjects); err != nil {
		return sized, err
	}
	if err := s.tryAll(ctx, isolateClashes(subjects)); err != nil {
		return sized, err
	}
	err = s.eachSubject(ctx, subjects, func(ctx context.Context, t *subject) error {
		t.Workload = t.sizer.size(t.Workload, t.short, t.long)
		if o.CheckScripts && t.Kind == workload.Script {
			return s.checkScript(ctx, t.Workload)
		}
		return nil
	})
	for _, t := range subjects {
		switch {
		case t.referenceFault != nil && t.sizer.recipe.Skippable:
			reason := "the reference gets it wrong: " + shortMessage(t.referenceFault)
			sized.Skipped = append(sized.Skipped, evidence.Skip{Workload: t.Name, Reason: reason})
		case t.err != nil:
			sized.Failures = append(sized.Failures, evidence.Failure{Workload: t.Name, Error: t.err.Error()})
		case t.overrun != nil:
			sized.Overruns = append(sized.Overruns, *t.overrun)
		default:
			sized.Workloads = append(sized.Workloads, t.Workload)
		}
	}
	return sized, err
}

// eachSubject calls step for each subject that has neither failed nor overrun, and stores the error in the subject.
func (s trialRunner) eachSubject(ctx context.Context, subjects []*subject, step func(context.Context, *subject) error) error {
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(t *subject) bool { return t.err != nil || t.overrun != nil })
	return s.Each(ctx, "sizing samples", len(subjects), func(i int) workload.Workload { return subjects[i].Workload },
		func(ctx context.Context, i int) error {
			subjects[i].err = step(ctx, subjects[i])
			return context.Cause(ctx)
		})
}

// tryAll runs each subject's trials. Long samples get their own only if earlier benchmarks or GOMAXPROCS differ.
func (s trialRunner) tryAll(ctx context.Context, subjects []*subject) error {
	if err := s.eachSubject(ctx, subjects, s.tryShort); err != nil {
		return err
	}
	var differing []*subject
	for _, t := range subjects {
		long := *t
		long.Long, long.Procs = &workload.Long{Only: true}, t.sizer.longProcs(t.Workload, t.short.usesCores())
		if t.long = t.short; !t.sizer.NoLong && (len(t.Earlier) > 0 || long.Procs != t.Procs) {
			differing = append(differing, &long)
		}
	}
	err := s.eachSubject(ctx, differing, func(ctx context.Context, long *subject) (err error) {
		long.long, err = s.try(ctx, long)
		if err == nil && len(long.short) == 0 {
			err = s.checkCoexistence(ctx, long.Workload, long.long)
		}
		return err
	})
	for _, long := range differing {
		t := subjects[slices.IndexFunc(subjects, func(t *subject) bool { return t.Name == long.Name })]
		t.long, t.err = long.long, long.err
	}
	return err
}

func (s trialRunner) tryShort(ctx context.Context, t *subject) (err error) {
	t.short, err = s.try(ctx, t)
	switch {
	case err == nil && t.sizer.recipe.GoCode:
		return s.checkCoexistence(ctx, t.Workload, t.short)
	case len(t.Earlier) > 0 && !t.sizer.NoLong && !errors.Is(err, worker.ErrOverdue):
		return nil // It may need what earlier benchmarks leave behind.
	}
	return err
}

// try runs a trial on each side, and updates the subject with the script's files and any overrun.
func (s trialRunner) try(ctx context.Context, t *subject) (all trials, err error) {
	req := t.sizer.trialRequest()
	for _, of := range s.Sides() {
		reply, err := s.askTrial(ctx, t, of, req, all)
		if err == nil && reply.ChangesInputs && !t.Hosting.RestoreInputs {
			t.Hosting.RestoreInputs = true // Restoring the inputs takes time, so the trial is repeated with it.
			return s.try(ctx, t)
		}
		if fault, wrong := errors.AsType[worker.WorkloadError](err); wrong && of == side.Reference {
			t.referenceFault = fault
		}
		if err != nil || t.overrun != nil {
			return nil, err
		}
		if t.sizer.recipe.GoCode && reply.Units == workload.UnitLimit && reply.Trial.Timed < max(req.Span, reply.Trial.Fixed/2) {
			return nil, fmt.Errorf("%s ignores b.N on the %s: %d iterations take no longer than one; "+
				"put its work in a loop over b.Loop or b.N", t.Name, of, reply.Units)
		}
		t.Workload = catalog.WithFiles(t.Workload, reply.Files)
		all = append(all, trial{reply.Trial, reply.Units, reply.Bytes})
	}
	return all, nil
}

// trialRequest asks for a trial that is short, but long enough to tell a unit's time.
func (s sizer) trialRequest() worker.Request {
	most := min(s.recipe.MaxUnits, cmp.Or(s.Benchtime.Units, s.recipe.MaxUnits))
	req := worker.Request{Mode: worker.Try, Units: s.recipe.Fit(float64(s.recipe.Guess)/2, most), MaxUnits: most, Span: s.recipe.Sample / 2}
	if s.recipe.Guess > 0 {
		req.Span /= 2 // A guess that is nearly right will do.
	}
	if s.recipe.MaxUnits < workload.UnitLimit {
		// A second batch would reuse the memory of the first, which no sample can.
		req.Units = s.recipe.Fit(float64(s.recipe.MaxUnits)/8, most)
		req.MaxUnits = req.Units
	}
	req.Warmup = collect.WarmUpFor(req.Units)
	return req
}

// checkCoexistence runs two processes of a Go benchmark at once, and fails if either fails or both write one file.
func (s trialRunner) checkCoexistence(ctx context.Context, w workload.Workload, tried trials) error {
	if w.Exclusive != "" {
		return nil
	}
	const turns, patience = 8, 2 * time.Second
	req := s.SampleRequest(tried[len(tried)-1].units)
	req.ListsFiles = true
	w.Procs, w.Method = 1, workload.Turns
	// The time limit catches two processes that deadlock on a shared lock.
	limit := patience + 20*time.Duration(tried.most(func(t trial) float64 { return float64(t.SetUp) + float64(req.Units)*t.gross() }))
	ring := worker.Ring{Workload: w, Turns: turns, ExtraTime: min(limit-s.Limits.Timeout, 0)}
	if tried.any(func(t trial) bool { return t.NoUnitEnds }) {
		ring.Turns = 0
	}
	for _, of := range []side.Side{s.Sides()[0], side.Candidate} {
		ring.Calls = append(ring.Calls, worker.Call{Binary: s.Workers.Of(of), Request: req})
	}
	replies, err := s.RunRing(ctx, ring)
	if err != nil {
		return clash{err}
	}
	files := slices.Collect(maps.Values(replies[0].Accesses.Files))
	for _, path := range slices.Sorted(maps.Keys(replies[1].Accesses.Files)) {
		// The sides may have separate folders, but two processes of one side would still write the same file.
		if file := replies[1].Accesses.Files[path]; file.Written && slices.Contains(files, file) {
			return clash{fmt.Errorf("each of its processes writes %s", file.Name)}
		}
	}
	return nil
}

// A clash is the error of a benchmark that works alone, but not beside a second process of itself.
type clash struct{ error }

// isolateClashes marks the failed Go benchmarks as exclusive, and returns them for another try: any failure may be a
// clash over a port or file. Later sub-benchmarks of the same parent run the same code, so they are marked too.
func isolateClashes(subjects []*subject) (isolated []*subject) {
	type benchmark struct{ path, name string }
	failed := map[benchmark]bool{}
	for _, t := range subjects {
		_, clashes := errors.AsType[clash](t.err)
		if !t.sizer.recipe.GoCode || !clashes && errors.Is(t.err, worker.ErrOverdue) {
			continue
		}
		t.Earlier = slices.DeleteFunc(slices.Clone(t.Earlier), func(earlier workload.EarlierBenchmark) bool {
			exclusive := failed[benchmark{t.Package, earlier.Name}]
			if exclusive && catalog.AreSiblings(earlier.Name, t.Base) {
				t.err = cmp.Or(t.err, fmt.Errorf("it runs after %s", earlier.Name))
				return false
			}
			return exclusive
		})
		if t.err != nil {
			failed[benchmark{t.Package, t.Base}] = true
			t.Exclusive, t.err = shortMessage(t.err), nil
			isolated = append(isolated, t)
		}
	}
	return isolated
}

func shortMessage(err error) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(err.Error()), " "))
}
