package build

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/engine"
)

// A listedPackage is what go list says of a package.
type listedPackage struct {
	ImportPath, Name, Dir string
	// ForTest is set if the package is recompiled for a test binary. DepOnly is set if no pattern matches it.
	ForTest                                  string
	DepOnly, Standard                        bool
	GoFiles, TestGoFiles, XTestGoFiles, Deps []string
	Module                                   listedModule
	Error                                    *struct{ Err string }
}

type listedModule struct {
	Path, Version string
	Main          bool
	Replace       struct{ Path, Version string }
}

// list asks the go command for the packages that match the patterns, their tests, and all that those import.
func (h *Host) list(ctx context.Context, patterns []string) (packages []listedPackage, err error) {
	if h.overlayFlag, err = h.workspace.write(); err != nil {
		return nil, err
	}
	const fields = "-json=ImportPath,Name,Dir,ForTest,DepOnly,Standard,GoFiles,TestGoFiles,XTestGoFiles,Deps,Module,Error"
	args := []string{"list", "-e", "-deps", "-test", "-buildvcs=false", fields, h.overlayFlag,
		"-tags=" + h.workspace.tool.Settings.Tags, "--"}
	out, err := h.tool().Run(ctx, h.workspace.host.Path, append(args, patterns...)...)
	if err != nil {
		return nil, h.explain(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		if p.Error != nil {
			return nil, h.explain(fmt.Errorf("%s", p.Error.Err))
		}
		if !p.Standard {
			packages = append(packages, p)
		}
	}
	return packages, nil
}

// isEngine reports whether p is a GopherLua engine, under any import path or package name.
func (h *Host) isEngine(p listedPackage) bool {
	if p.ForTest != "" || p.Name != "lua" && !slices.Contains(p.GoFiles, "state.go") {
		return false
	}
	return slices.ContainsFunc(p.GoFiles, func(name string) bool {
		text, overlaid := h.workspace.overlay[filepath.Join(p.Dir, name)]
		if !overlaid {
			text, _ = os.ReadFile(filepath.Join(p.Dir, name))
		}
		return engine.DeclaresState(text)
	})
}

// onlyEngine returns the engine among packages, or an error unless there is exactly one.
func (h *Host) onlyEngine(packages []listedPackage) (listedPackage, error) {
	engines := slices.DeleteFunc(slices.Clone(packages), func(p listedPackage) bool { return !h.isEngine(p) })
	switch len(engines) {
	case 0:
		return listedPackage{}, fmt.Errorf("no package that --package selects in %s, nor any of their tests, "+
			"imports a GopherLua engine; "+
			"select those that do", h.Module)
	case 1:
		return engines[0], nil
	}
	return listedPackage{}, fmt.Errorf("the %s would link two engines, %s and %s, so a verdict would be of neither; "+
		"have the host and its dependencies import one (`go mod why` shows which imports each)", h.Side,
		engines[0].ImportPath, engines[1].ImportPath)
}

// spec returns the package as engine.Resolve takes it: module@version for a release, and otherwise its folder.
func (p listedPackage) spec() string {
	switch m := p.Module; {
	case m.Replace.Version != "" && m.Path == p.ImportPath:
		return m.Replace.Path + "@" + m.Replace.Version
	case m.Replace.Path == "" && !m.Main && m.Path == p.ImportPath:
		return m.Path + "@" + m.Version
	}
	return p.Dir
}

// testLinks reports whether the test binary of the package tested contains the package imported.
func testLinks(packages []listedPackage, tested, imported string) bool {
	at := slices.IndexFunc(packages, func(p listedPackage) bool { return p.ImportPath == tested+".test" })
	return at >= 0 && slices.ContainsFunc(packages[at].Deps, func(dependency string) bool {
		return dependency == imported || strings.HasPrefix(dependency, imported+" ")
	})
}
