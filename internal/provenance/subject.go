// Package provenance checks that a worker is what it is claimed to be.
package provenance

import (
	"context"
	"debug/buildinfo"
	"encoding/hex"
	"runtime/debug"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Subject is a worker under verification: a staged binary, with its build info and its own description.
type Subject struct {
	worker.Binary
	worker.Description
	// Record is what evidence keeps of it.
	Record evidence.Worker
	// AbsentBenchmarks says, by workload, why a selected benchmark does not run on this side.
	AbsentBenchmarks map[string]string

	claimedSide side.Side
	// info is the build info, and linked is the engine's module in it. Both are empty if the binary has none.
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
	s.readBuildInfo(binary.Path)
	for _, dependency := range s.info.Deps {
		if engine.Within(s.EnginePackage, dependency.Path) && len(dependency.Path) > len(s.linked.Path) {
			s.linked = *dependency
		}
	}
	s.Record.Engine = s.linkedIdentity()
	if flags, _ := hex.DecodeString(s.LinkerFlags); len(flags) > 0 {
		s.Record.Settings["-ldflags"] = string(flags)
	}
	s.Record.LinkerFlagsUnknown = s.EngineDigest == "" && s.Record.Settings["-trimpath"] == "true"
	if s.Record.Engine.Sum != "" {
		s.Record.Binding = evidence.BoundBySum
	} else if s.EngineDigest != "" {
		s.Record.Binding = evidence.BoundByDigest
	}
	return s, nil
}

// readBuildInfo starts the subject's record from the build info of an executable.
func (s *Subject) readBuildInfo(path string) {
	if info, err := buildinfo.ReadFile(path); err == nil {
		s.info = *info
	}
	s.Record = evidence.Worker{
		SHA256: s.SHA256, SourceDigest: s.SourceDigest,
		GoVersion: s.info.GoVersion, Settings: map[string]string{}, Binding: evidence.Unbound,
	}
	for _, setting := range s.info.Settings {
		s.Record.Settings[setting.Key] = setting.Value
	}
}

// Lacks says why the worker cannot run a workload, or is empty if it can.
func (s *Subject) Lacks(w workload.Workload) string {
	if missing := s.Missing(w); missing != "" {
		return "no " + missing + " in the engine"
	}
	return s.AbsentBenchmarks[w.Name]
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
