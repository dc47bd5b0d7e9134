package provenance

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
)

// A Claim is what the user says that one worker is.
type Claim struct {
	SHA256 string
	// An engine has a Source folder and a Revision, or is a release with a Version and Sum.
	Source, Revision string
	Version, Sum     string
	// Module may be empty. The candidate can then be any module, and the reference must be upstream GopherLua.
	Module string
}

var fullRevision = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Verify checks both workers against their claims and against each other, and
// completes their records. Its error has every fault.
func Verify(ctx context.Context, subjects side.Pair[*Subject], claims side.Pair[Claim]) error {
	var faults Faults
	claims.Reference.Module = cmp.Or(claims.Reference.Module, evidence.Upstream)
	for _, of := range side.Both {
		s, claim := subjects.Of(of), claims.Of(of)
		faults.expect(of, fmt.Sprintf("the binary's SHA-256 (--expect-%s-sha256)", of), strings.ToLower(claim.SHA256), s.SHA256)
		s.checkWorker(&faults, subjects.Of(of.Other()).linked.Path)
		if claim.Module != "" {
			faults.expect(of, fmt.Sprintf("the engine's module (--expect-%s-module)", of), claim.Module,
				cmp.Or(s.Record.Engine.Origin, s.linked.Path))
		}
		// Check each kind of claim that was made. With none, the build info decides which kind to report as missing.
		asFolder, asRelease := claim.Source != "" || claim.Revision != "", claim.Version != "" || claim.Sum != ""
		asRelease = asRelease || !asFolder && s.Record.Engine.Sum != ""
		if asRelease {
			s.checkRelease(&faults, claim)
		}
		if asFolder || !asRelease {
			s.checkFolder(ctx, &faults, claim)
		}
	}
	checkAlike(&faults, subjects)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	subjects.Candidate.Record.Verified, subjects.Reference.Record.Verified = len(faults) == 0, len(faults) == 0
	return faults.err()
}

func (s *Subject) checkRelease(faults *Faults, claim Claim) {
	linked := s.Record.Engine
	if linked.Sum == "" {
		faults.add(s.Side, "the engine in the build info", "the release "+claim.Version, linked.String())
		return
	}
	faults.expect(s.Side, fmt.Sprintf("the release (--expect-%s-version)", s.Side), claim.Version, linked.Version)
	faults.expect(s.Side, fmt.Sprintf("the release's sum (--expect-%s-sum)", s.Side), claim.Sum, linked.Sum)
}

func (s *Subject) checkFolder(ctx context.Context, faults *Faults, claim Claim) {
	revision, revisionFlag := strings.ToLower(claim.Revision), fmt.Sprintf("(--expect-%s-revision)", s.Side)
	if !fullRevision.MatchString(revision) {
		faults.add(s.Side, "the expected revision "+revisionFlag,
			"a git commit's full 40 hexadecimal digits (64 under SHA-256)", claim.Revision)
	}
	sourceFlag, linked := fmt.Sprintf("(--%s-source)", s.Side), s.Record.Engine
	if claim.Source == "" {
		faults.add(s.Side, "the source folder "+sourceFlag, "the folder of "+linked.String(), "")
		return
	}
	source, err := engine.Open(ctx, claim.Source)
	if err != nil {
		faults.add(s.Side, "the source folder "+sourceFlag, "an engine in "+claim.Source, err.Error())
		return
	}
	if root := source.Modules[0].Dir; !sameFolder(linked.Dir, root) {
		faults.add(s.Side, "the folder that replaces the engine in the build info "+sourceFlag,
			root+", as an absolute path", cmp.Or(linked.Dir, linked.String()))
	}
	faults.expect(s.Side, "the module that the source folder declares", source.Module, s.linked.Path)
	if source.NoRevision != nil {
		faults.add(s.Side, "the source folder's revision "+revisionFlag, revision, source.NoRevision.Error())
	} else if fullRevision.MatchString(revision) {
		faults.expect(s.Side, "the source folder's revision "+revisionFlag, revision, source.Revision)
	}
	if source.Dirty {
		faults.add(s.Side, "the state of "+source.Dir, "a clean checkout",
			strings.Join(source.Changes[:min(len(source.Changes), 5)], "; "))
	}
	if s.EngineDigest != "" {
		faults.expect(s.Side, "the worker is stale: the content that it was built from is not the folder's",
			source.Digest, s.EngineDigest)
	}
	s.Record.Engine = source.Engine
}

// sameFolder reports whether two paths are one folder. A relative linked path is ambiguous, and never matches.
func sameFolder(linked, declared string) bool {
	a, errA := os.Stat(linked)
	b, errB := os.Stat(declared)
	return filepath.IsAbs(linked) && errA == nil && errB == nil && os.SameFile(a, b)
}
