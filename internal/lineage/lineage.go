// Package lineage compares the commits of a range with its first one. bisect and history each walk such a range.
package lineage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/git"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/side"
)

// A Range is a range of commits of an engine, or of a host module whose Go benchmarks are the workloads.
type Range struct {
	*experiment.Lab
	Repository git.Repository
	// First and Last are the full hashes of the commits at its ends.
	First, Last string
	// IsHost is set if the commits are those of a host module. Start sets it and the two fields below.
	IsHost bool
	// Reference is the first commit, built. Spec is the experiment that the user asked for.
	Reference program.Program
	Spec      experiment.Spec

	request experiment.Request
	repo    string
}

// Open finds the ends of a range. repo is the folder of the engine or the host in a repository.
func Open(ctx context.Context, lab *experiment.Lab, request experiment.Request, repo, first, last string) (r *Range, err error) {
	r = &Range{Lab: lab, request: request, repo: repo}
	if r.Repository, err = git.Open(ctx, repo); err != nil {
		return nil, fmt.Errorf("%w; --repo takes the engine's folder in a clone", err)
	}
	var noFirst, noLast error
	r.First, noFirst = r.Repository.Commit(ctx, first)
	r.Last, noLast = r.Repository.Commit(ctx, last)
	if err := errors.Join(noFirst, noLast); err != nil {
		return nil, err
	} else if r.First == r.Last || !r.Repository.IsAncestor(ctx, r.First, r.Last) {
		return nil, fmt.Errorf("%s does not come after %s; swap them, start from their `git merge-base`, "+
			"or complete a shallow clone with `git fetch --unshallow`", last, first)
	}
	return r, nil
}

// Start builds the first commit and selects the workloads. label prefixes a build error.
func (r *Range) Start(ctx context.Context, label string) (err error) {
	if r.IsHost, err = r.request.Builder.IsHost(ctx, r.repo); err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	built := r.Sides(ctx, r.request.Builder, side.Pair[program.Version]{Reference: r.versionAt(r.First)}, side.Reference)
	r.request.Selection.Process = r.request.JudgesProcess()
	programs, spec, err := r.request.Prepare(ctx, func() (side.Pair[program.Program], error) {
		programs, err := built()
		if err != nil {
			err = fmt.Errorf("%s: %w", label, err)
		}
		return programs, err
	})
	if err == nil {
		r.Reference = programs.Reference
		r.Spec, err = spec.WithSettings(ctx, r.request.File, programs)
	}
	return err
}

func (r *Range) versionAt(commit string) program.Version {
	if r.IsHost {
		return program.Version{Host: r.repo + "@" + commit, Build: r.request.Versions.Candidate.Build}
	}
	return program.Version{Engine: r.repo + "@" + commit, Build: r.request.Versions.Candidate.Build}
}

// Read prepares a commit as the candidate, without compiling. Commits with equal content build the same program.
func (r *Range) Read(ctx context.Context, commit string) (candidate program.Program, content string, err error) {
	if candidate, err = r.request.Builder.Read(ctx, r.Workspace, side.Candidate, r.versionAt(commit)); err != nil {
		return nil, "", err
	} else if r.IsHost {
		return candidate, candidate.About().Engine.Digest + commit, nil
	}
	return candidate, candidate.About().Engine.Digest, nil
}

// Against pairs a candidate with the first commit as its reference.
func (r *Range) Against(candidate program.Program) side.Pair[program.Program] {
	return side.Pair[program.Program]{Candidate: candidate, Reference: r.Reference}
}

// Reason is an error in one line, as the reason for skipping a commit.
func Reason(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
