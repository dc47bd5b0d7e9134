// Package program makes the programs under test: the built-in worker, the test binaries of the user's module,
// or a worker that is already built. The packages above it treat them all alike.
package program

import (
	"context"
	"os"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/change"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Program is one side of an experiment.
type Program interface {
	About() *Info
	// Build links the first binary and verifies it. It must be called before the methods below.
	Build(context.Context) error
	// Check rejects a program that cannot fairly be compared with the reference. It returns any test results.
	Check(ctx context.Context, reference Program) (*evidence.Tests, error)
	// Link makes another layout that can run the workloads. The cache may be nil.
	Link(ctx context.Context, workloads []workload.Workload, seed int64, cache *build.Cache) (worker.Binary, error)
	// Coverage makes a binary that notes which of the engine's functions have run.
	Coverage(context.Context, *change.Code) (worker.Binary, error)
	// Fingerprint identifies the program and the files that it may read, leaving out the folder except.
	Fingerprint(except string) (string, error)
	// MinimalSize is the size of the smallest program that links the engine, or 0 if that is not known.
	MinimalSize(context.Context) (int64, error)
}

// A Builder makes one sort of Program, and knows its workloads.
type Builder interface {
	// Read finds the source of one side, and prepares its build folder. It compiles nothing.
	Read(context.Context, *Workspace, side.Side, Version) (Program, error)
	// Select returns the selected workloads. It calls built only if it needs the binaries to list them.
	Select(ctx context.Context, selection catalog.Selection, built Sides) (catalog.Selected, error)
	// IsHost reports whether the commits of a repository are versions of the host module, and not of the engine.
	IsHost(ctx context.Context, repo string) (bool, error)
}

// Sides builds the programs of a command when it is first called. A side that the command lacks is nil.
type Sides func() (side.Pair[Program], error)

// A Version is what the user names for one side.
type Version struct {
	// Engine is a release, module@version, a folder or DIR@REF. Empty means the frozen reference, or the host's own engine.
	Engine string
	// Host is a folder or DIR@REF, or empty for the host that both sides share.
	Host string
	// Build has build settings as KEY=VALUE. The later of two wins.
	Build []string
}

// Info describes a Program. Each implementation embeds it.
type Info struct {
	Side     side.Side
	Version  Version
	Engine   *engine.Source
	Settings evidence.BuildSettings
	// Host is nil unless the program is built from the user's module.
	Host *build.Host
	// Subject is the first binary with its provenance. Build sets it.
	Subject *provenance.Subject
	// Flags are those of the go build that made a worker. TestArgs are passed to test binaries.
	Flags, TestArgs []string
	// Dir has the program's files. release, if set, removes those that lie elsewhere.
	Dir     string
	release func()
}

// About returns the Info itself.
func (p *Info) About() *Info { return p }

// Fingerprint is the digest of the first binary.
func (p *Info) Fingerprint(string) (string, error) { return p.Subject.SHA256, nil }

// MinimalSize returns 0, which means unknown.
func (*Info) MinimalSize(context.Context) (int64, error) { return 0, nil }

// Code is the engine's source, divided into its functions.
func (p *Info) Code() *change.Code { return change.Read(p.Engine, p.Settings) }

// Remove deletes the program's files before its workspace is closed.
func (p *Info) Remove() {
	_ = os.RemoveAll(p.Dir)
	if p.release != nil {
		p.release()
	}
}

// Subjects has the first binary of each side, or nil for a side without a program.
func Subjects(programs side.Pair[Program]) side.Pair[*provenance.Subject] {
	return side.Map(programs, func(p Program) *provenance.Subject {
		if p == nil {
			return nil
		}
		return p.About().Subject
	})
}
