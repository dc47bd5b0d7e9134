// Package provenance checks that a worker is what it is claimed to be.
package provenance

import (
	"context"
	"debug/buildinfo"
	"runtime/debug"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// A Subject is a staged binary with all that it says of itself.
type Subject struct {
	worker.Binary
	worker.Description
	// Record is what evidence keeps of it.
	Record evidence.Worker

	claimedSide side.Side
	// info and linked, the engine's module in it, are empty for a binary without build info.
	info   debug.BuildInfo
	linked debug.Module
}

// Inspect reads a binary's build info and has it describe itself. It verifies nothing.
func Inspect(ctx context.Context, binary worker.Binary, limits worker.Limits) (*Subject, error) {
	reply, err := limits.Describe(ctx, binary)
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
	s.Record = evidence.Worker{
		Engine: s.linkedIdentity(), SHA256: binary.SHA256, SourceDigest: s.SourceDigest,
		GoVersion: s.info.GoVersion, Settings: map[string]string{}, Binding: evidence.Unbound,
	}
	for _, setting := range s.info.Settings {
		s.Record.Settings[setting.Key] = setting.Value
	}
	s.Record.LinkerFlagsUnknown = s.EngineDigest == "" && s.Record.Settings["-trimpath"] == "true"
	if s.Record.Engine.Sum != "" {
		s.Record.Binding = evidence.BoundBySum
	} else if s.EngineDigest != "" {
		s.Record.Binding = evidence.BoundByDigest
	}
	return s, nil
}

func (s *Subject) linkedIdentity() evidence.Engine {
	id := evidence.Engine{Module: s.linked.Path, Package: s.EnginePackage, Digest: s.EngineDigest}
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
