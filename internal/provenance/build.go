package provenance

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workersource"
)

const bothSides side.Side = "both sides"

// CheckBuilt verifies a worker that the runner has just built from an engine, with some settings.
func (s *Subject) CheckBuilt(built evidence.Engine, settings evidence.BuildSettings) error {
	var faults Faults
	s.Record.Build = settings
	s.checkWorker(&faults, "")
	faults.expect(s.Side, "the engine's module", built.Module, s.linked.Path)
	faults.expect(s.Side, "the engine's package", built.Package, s.EnginePackage)
	s.Record.LinkerFlagsUnknown = false
	s.Record.Engine, s.Record.Binding, s.Record.Verified = built, evidence.BoundByDigest, len(faults) == 0
	return faults.err()
}

// OfHost is the subject for the test binaries that the runner has just built from a host module.
// Their build has checked which engine they link.
func OfHost(binaries worker.Binary, host evidence.HostModule, built evidence.Engine, settings evidence.BuildSettings) *Subject {
	s := &Subject{Binary: binaries}
	s.SourceDigest = workersource.Digest()
	s.readBuildInfo(binaries.Packages[slices.Min(slices.Collect(maps.Keys(binaries.Packages)))].Path)
	s.Record.Engine, s.Record.HostModule, s.Record.Build = built, host, settings
	s.Record.Binding, s.Record.Verified = evidence.BoundByDigest, true
	return s
}

// CheckAlike verifies that two workers differ only in their engines, and in the settings that they were given.
func CheckAlike(subjects side.Pair[*Subject]) error {
	var faults Faults
	checkAlike(&faults, subjects)
	return faults.err()
}

// CheckLayout verifies that another binary has the expected SHA-256, and is the same worker but for its layout.
func (s *Subject) CheckLayout(layout *Subject, name, sha256 string) error {
	var faults Faults
	faults.expect(s.Side, "the SHA-256 of "+name, sha256, layout.SHA256)
	faults.expect(s.Side, "the build info of "+name, s.info.String(), layout.info.String())
	faults.expect(s.Side, "the digest of the worker's source in "+name, s.SourceDigest, layout.SourceDigest)
	faults.expect(s.Side, "the digest of the engine in "+name, s.EngineDigest, layout.EngineDigest)
	return faults.err()
}

// checkWorker covers what must hold of any worker, whatever its engine.
func (s *Subject) checkWorker(faults *Faults, otherEngine string) {
	faults.expect(s.Side, "the program in the build info", path.Base(workersource.Module), path.Base(s.info.Path))
	faults.expect(s.Side, "the build tags", s.Record.Build.TagsWith(s.Side.Tags()), s.Record.Settings["-tags"])
	faults.expect(s.Side, "the side that the worker was built for", string(s.Side), string(s.claimedSide))
	faults.expect(s.Side, "the digest of the worker's source", workersource.Digest(), s.SourceDigest)
	if s.Record.Settings["vcs.modified"] == "true" {
		faults.add(s.Side, "the worker's own checkout", "vcs.modified=false", "vcs.modified=true")
	}
	for _, dependency := range s.info.Deps {
		isEngine := dependency.Path == otherEngine || path.Base(dependency.Path) == path.Base(evidence.Upstream)
		if isEngine && dependency.Path != s.linked.Path {
			faults.add(s.Side, "a second engine is linked", "only "+s.linked.Path, "also "+dependency.Path)
		}
	}
}

func checkAlike(faults *Faults, subjects side.Pair[*Subject]) {
	candidate, reference := subjects.Candidate.Record, subjects.Reference.Record
	differ := func(what, ofCandidate, ofReference string) {
		faults.expect(side.Candidate, what+" differs from the reference's", ofReference, ofCandidate)
	}
	if candidate.SHA256 == reference.SHA256 {
		faults.add(bothSides, "the same binary twice", "two binaries", candidate.SHA256)
	}
	// The tags have been checked on each side.
	mayDiffer := map[string]bool{"-tags": true}
	for i, given := range candidate.Build.List() {
		if *given.Value != *reference.Build.List()[i].Value {
			mayDiffer[given.Key], mayDiffer["-"+given.Key] = true, true
		}
	}
	if mayDiffer["go"] {
		return // Each Go has its own defaults.
	}
	if !mayDiffer["GOEXPERIMENT"] { // It shows in the version.
		differ("the Go version", candidate.GoVersion, reference.GoVersion)
	}
	settings := maps.Clone(candidate.Settings)
	maps.Copy(settings, reference.Settings)
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		a, b := candidate.Settings[key], reference.Settings[key]
		vcsOnOneSide := strings.HasPrefix(key, "vcs") && (a == "" || b == "")
		if !mayDiffer[key] && !vcsOnOneSide {
			differ("the build setting "+key, a, b)
		}
	}
}
