package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"slices"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Host is one side's test binaries of a host module, ready to be linked any number of times.
type Host struct {
	Module evidence.HostModule
	// Engine is what the binaries link.
	Engine *engine.Source
	Side   side.Side

	request     HostRequest
	workspace   *hostWorkspace
	overlayFlag string
	// named is set if the user named the engine, and unset if it is the host's own.
	named    bool
	packages []*hostPackage
}

// A hostPackage is a selected package that has tests or benchmarks.
type hostPackage struct {
	listedPackage
	linksEngine, hasBenchmarks bool
	// first is the binary in the linker's default layout. Compile sets it and relinker.
	first    worker.Binary
	relinker *gotool.Relinker
}

// A HostRequest says what to build of a host module.
type HostRequest struct {
	Source *engine.Host
	// Patterns select packages, as those of go test do.
	Patterns []string
	// TestArgs are passed to the binaries whenever they run.
	TestArgs []string
	// Engine takes the place of the host's own, unless it is nil.
	Engine *engine.Source
	Side   side.Side
	// Dir is a new folder for the build's files.
	Dir string
}

// PrepareHost finds a host's packages and its engine, and lays out their build.
func PrepareHost(ctx context.Context, tool Toolchain, r HostRequest) (h *Host, err error) {
	if tool.Settings.CgoEnabled == "" {
		tool.Tool = tool.With("CGO_ENABLED=" + tool.UserCgo)
	}
	for _, m := range r.Source.Mains {
		if version.Compare("go"+m.GoVersion, tool.Version) > 0 {
			return nil, fmt.Errorf("the go.mod of %s asks for Go %s, and this is %s; install that Go, or set GOTOOLCHAIN=auto "+
				"to have it downloaded", m.Path, m.GoVersion, tool.Version)
		}
	}
	h = &Host{Module: r.Source.HostModule, Engine: r.Engine, Side: r.Side, request: r, named: r.Engine != nil}
	if h.workspace, err = newHostWorkspace(tool, r.Source, r.Dir); err != nil {
		return nil, err
	}
	linked, err := h.chooseEngine(ctx, r.Patterns)
	if err != nil {
		return nil, err
	}
	for _, p := range linked {
		tests := slices.Concat(p.TestGoFiles, p.XTestGoFiles)
		if p.DepOnly || p.ForTest != "" || len(tests) == 0 {
			continue
		} else if !p.Module.Main {
			return nil, fmt.Errorf("%s is a dependency; --package takes only packages of the host module", p.ImportPath)
		}
		selected := &hostPackage{listedPackage: p, linksEngine: testLinks(linked, p.ImportPath, h.Module.EnginePackage)}
		h.packages = append(h.packages, selected)
		for _, name := range tests {
			text, err := os.ReadFile(filepath.Join(p.Dir, name))
			if err != nil {
				return nil, err
			}
			selected.hasBenchmarks = selected.hasBenchmarks || bytes.Contains(text, []byte("func Benchmark"))
			h.workspace.overlay[filepath.Join(p.Dir, name)] = withUnitEnds(text)
		}
	}
	h.overlayFlag, err = h.workspace.write()
	return h, err
}

// chooseEngine identifies the host's own engine, or puts the named one in its place. It returns the packages of the build.
func (h *Host) chooseEngine(ctx context.Context, patterns []string) ([]listedPackage, error) {
	linked, err := h.list(ctx, patterns)
	if err != nil {
		return nil, err
	}
	own, err := h.onlyEngine(linked)
	if err != nil {
		return nil, err
	}
	h.Module.EnginePackage = own.ImportPath
	if !h.named {
		h.Engine, err = engine.Resolve(ctx, h.workspace.tool.Tool, own.spec(), filepath.Join(h.workspace.dir, "engine"))
		if err != nil {
			return nil, err
		}
		return linked, includeImported(h.Engine, own, linked)
	}
	if err := h.workspace.placeEngine(h.Engine, own, linked); err != nil {
		return nil, err
	}
	if linked, err = h.list(ctx, patterns); err != nil {
		return nil, err
	}
	_, err = h.onlyEngine(linked)
	return linked, err
}

// Path is the folder that has the host's files. For a commit, it is a temporary one.
func (h *Host) Path() string { return h.request.Source.Path }

// GoMod is the path of the host's go.mod in the user's folder.
func (h *Host) GoMod() string {
	up, _ := filepath.Rel(h.Path(), h.request.Source.Mains[0].Dir)
	return filepath.Join(h.Module.Dir, up, "go.mod")
}

// FilesDigest hashes the files of the host's module, except for hidden folders and the folder except.
func (h *Host) FilesDigest(except string) (string, error) {
	return h.request.Source.FilesDigest(except)
}

func (h *Host) tool() *gotool.Tool {
	return h.workspace.tool.With("GOWORK=" + filepath.Join(h.workspace.dir, "go.work"))
}

// Compile builds the test binaries in the linker's own order, and checks that each has the engine that was named.
func (h *Host) Compile(ctx context.Context) (worker.Binary, error) {
	return h.bundle(0, func(p *hostPackage, out string) (_ worker.Binary, err error) {
		if p.relinker, err = h.goTest(ctx, p, 0, out); err != nil {
			return worker.Binary{}, err
		}
		program, err := os.ReadFile(out)
		if err == nil && !hasHooks(program) {
			err = fmt.Errorf("the %s's test binary of %s lacks embedbench's hooks in package testing: Go did not take that package "+
				"from %s; unset GOROOT, or name a plain installation with --build go=PATH", h.Side, p.ImportPath, h.workspace.tool.Root)
		}
		if err == nil && h.named && p.linksEngine && !bytes.Contains(program, []byte(stampOf(h.Engine))) {
			err = fmt.Errorf("the %s's test binary of %s does not link %s, so it would prove nothing", h.Side,
				p.ImportPath, h.Engine)
		}
		if err == nil {
			p.first, err = sealAndHash(h.Side, out)
		}
		return p.first, err
	})
}

func (h *Host) goTest(ctx context.Context, p *hostPackage, layout int64, out string) (*gotool.Relinker, error) {
	tool := h.workspace.tool
	args := slices.Concat([]string{"-c", "-vet=off", h.overlayFlag, "-o", out},
		tool.goFlags(layout, tool.Settings.PGO, ""), []string{p.ImportPath})
	relinker, err := h.tool().Compile(ctx, h.workspace.host.Path, h.workspace.dir, "test", args...)
	return relinker, h.explain(err)
}

// For returns a copy of the build, narrowed to the packages that hold the given workloads.
func (h *Host) For(workloads []workload.Workload) *Host {
	narrowed := *h
	narrowed.packages = slices.DeleteFunc(slices.Clone(h.packages), func(p *hostPackage) bool {
		return !slices.ContainsFunc(workloads, func(w workload.Workload) bool { return w.Package == p.ImportPath })
	})
	return &narrowed
}

// Link relinks the compiled binaries in one layout, or takes them from the cache, which may be nil. It is safe for
// concurrent use with different layouts.
func (h *Host) Link(ctx context.Context, layout int64, cache *Cache) (worker.Binary, error) {
	return h.bundle(layout, func(p *hostPackage, out string) (worker.Binary, error) {
		// The first binary's hash is a sufficient key: it depends on every module, setting and tool.
		return cache.getOrLink(fmt.Sprint(p.first.SHA256, " ", layout), h.Side, out, func() error {
			if p.relinker == nil {
				_, err := h.goTest(ctx, p, layout, out)
				return err
			}
			return h.explain(p.relinker.Link(ctx, out, layout))
		})
	})
}

// bundle makes a binary for each package, in a folder for the layout.
func (h *Host) bundle(layout int64, link func(p *hostPackage, out string) (worker.Binary, error)) (worker.Binary, error) {
	folder := filepath.Join(h.workspace.dir, fmt.Sprintf("%s-%d", h.Side, layout))
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return worker.Binary{}, err
	}
	binaries := map[string]worker.TestBinary{}
	for i, p := range h.packages {
		binary, err := link(p, filepath.Join(folder, fmt.Sprintf("%d-%s.test", i, p.Name)))
		if err != nil {
			return worker.Binary{}, err
		}
		binaries[p.ImportPath] = worker.TestBinary{Binary: binary, Dir: p.Dir, HasBenchmarks: p.hasBenchmarks, Args: h.request.TestArgs}
	}
	return worker.Bundle(h.Side, folder, binaries), nil
}

// explain turns the go command's output into a short error that says what to do.
func (h *Host) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	problem := "does not build; mend it so that `go test` builds there, and check --package and any --build setting"
	switch {
	case linkerError.MatchString(err.Error()):
		problem = linkProblem(err.Error())
	case h.Module.EnginePackage != "" && h.named:
		problem = fmt.Sprintf("does not build with the engine %s; if it needs other code for that engine, "+
			"name its commit with --host or --reference-host", h.Engine)
	}
	return fmt.Errorf("the %s's host, %s, %s:%s", h.Side, h.Module, problem, excerpt(errorLines(err.Error())))
}
