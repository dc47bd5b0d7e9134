package provenance

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workersource"
)

// honest is a worker of a release, and the true claim about it.
func honest(of side.Side, version string) (*Subject, Claim) {
	linked := debug.Module{Path: evidence.Upstream, Version: version, Sum: "h1:" + version}
	s := &Subject{
		Side: of, SHA256: "ab" + version, claimedSide: of, linked: linked,
		SourceDigest: workersource.Digest(), EnginePackage: evidence.Upstream,
		info: debug.BuildInfo{Path: workersource.Module, Deps: []*debug.Module{&linked}},
	}
	s.Record = evidence.Worker{Engine: s.linkedIdentity(), SHA256: s.SHA256, Settings: map[string]string{"-tags": of.Tags()}}
	return s, Claim{SHA256: s.SHA256, Version: version, Sum: linked.Sum}
}

func TestEveryFaultIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Subject, *Claim){
		"":                          func(*Subject, *Claim) {},
		"the binary's SHA-256":      func(_ *Subject, c *Claim) { c.SHA256 = "other" },
		"the release (":             func(_ *Subject, c *Claim) { c.Version = "v1.1.0" },
		"the release's sum":         func(_ *Subject, c *Claim) { c.Sum = "" },
		"the engine's module":       func(_ *Subject, c *Claim) { c.Module = "example.com/other" },
		"the build tags":            func(s *Subject, _ *Claim) { s.Record.Settings["-tags"] = "fast" },
		"the side that the worker":  func(s *Subject, _ *Claim) { s.claimedSide = side.Reference },
		"the worker's source":       func(s *Subject, _ *Claim) { s.SourceDigest = "h1:other" },
		"vcs.modified=true":         func(s *Subject, _ *Claim) { s.Record.Settings["vcs.modified"] = "true" },
		"the Go version differs":    func(s *Subject, _ *Claim) { s.Record.GoVersion = "go1.1" },
		"the build setting GOAMD64": func(s *Subject, _ *Claim) { s.Record.Settings["GOAMD64"] = "v3" },
		"a second engine is linked": func(s *Subject, _ *Claim) {
			s.info.Deps = append(s.info.Deps, &debug.Module{Path: "example.com/gopher-lua"})
		},
	} {
		var subjects side.Pair[*Subject]
		var claims side.Pair[Claim]
		subjects.Candidate, claims.Candidate = honest(side.Candidate, "v1.1.2")
		subjects.Reference, claims.Reference = honest(side.Reference, "v1.1.1")
		spoil(subjects.Candidate, &claims.Candidate)
		err := Verify(t.Context(), subjects, claims)
		if subjects.Reference.Record.Verified != (want == "") || (err == nil) != (want == "") || err != nil &&
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLayoutMustBeTheSameWorker(t *testing.T) {
	first, _ := honest(side.Candidate, "v1.1.2")
	same, _ := honest(side.Candidate, "v1.1.2")
	other, _ := honest(side.Candidate, "v1.1.0")
	if err := first.CheckLayout(same, "layout", same.SHA256); err != nil {
		t.Error(err)
	}
	if first.CheckLayout(same, "layout", "other") == nil || first.CheckLayout(other, "layout", other.SHA256) == nil {
		t.Error("a layout with another digest, or of another engine, was accepted")
	}
}
