// Package provenance checks that a worker is what it is claimed to be.
package provenance

import (
	"context"
	"debug/buildinfo"
	"runtime/debug"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Binding says what ties a worker to the content of its engine.
type Binding string

// Only a worker that was built by hand from a folder is Unbound.
const (
	BoundByDigest Binding = "digest"
	BoundBySum    Binding = "module_sum"
	Unbound       Binding = "unbound"
)

// A Worker is the provenance of one side, as evidence keeps it.
type Worker struct {
	Engine       engine.Identity `json:"engine"`
	SHA256       string          `json:"sha256"`
	SourceDigest string          `json:"worker_source"`
	GoVersion    string          `json:"go_version"`
	// Settings are those of Go's build info.
	Settings map[string]string `json:"settings"`
	Binding  Binding           `json:"content"`
	// Verified is false when all this is only the binary's own word.
	Verified bool `json:"verified"`
}

// A Subject is a staged binary with all that it says of itself.
type Subject struct {
	worker.Binary
	worker.Description
	Record Worker

	claimedSide side.Side
	// info and linked, the engine's module in it, are empty for a binary without build info.
	info   debug.BuildInfo
	linked debug.Module
}

// Inspect reads a binary's build info and has it describe itself. It verifies nothing.
func Inspect(ctx context.Context, binary worker.Binary, limits worker.Limits) (*Subject, error) {
	reply, err := binary.Describe(ctx, limits)
	if err != nil {
		return nil, err
	}
	s := &Subject{Binary: binary, Description: *reply.Description, claimedSide: reply.Side}
	if info, err := buildinfo.ReadFile(binary.Path); err == nil {
		s.info = *info
	}
	for _, dependency := range s.info.Deps {
		if engine.Within(s.EnginePackage, dependency.Path) && len(dependency.Path) > len(s.linked.Path) {
			s.linked = *dependency
		}
	}
	s.Record = Worker{
		Engine: s.linkedIdentity(), SHA256: binary.SHA256, SourceDigest: s.SourceDigest,
		GoVersion: s.info.GoVersion, Settings: map[string]string{}, Binding: Unbound,
	}
	for _, setting := range s.info.Settings {
		s.Record.Settings[setting.Key] = setting.Value
	}
	if s.Record.Engine.Sum != "" {
		s.Record.Binding = BoundBySum
	} else if s.EngineDigest != "" {
		s.Record.Binding = BoundByDigest
	}
	return s, nil
}

func (s *Subject) linkedIdentity() engine.Identity {
	id := engine.Identity{Module: s.linked.Path, Package: s.EnginePackage, Digest: s.EngineDigest}
	source := &s.linked
	if source.Replace != nil {
		source = source.Replace
	}
	if source.Sum == "" {
		id.Dir = source.Path
	} else {
		id.Origin, id.Version, id.Sum = source.Path, source.Version, source.Sum
	}
	return id
}
