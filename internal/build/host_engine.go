package build

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/embedbench/embedbench/internal/engine"
)

// This file puts the engine that the user named in the place of a host's own.

// stampOf returns a string that is compiled into a test binary, to prove which engine the binary links.
func stampOf(e *engine.Source) string { return "embedbench engine " + e.Digest }

// placeEngine replaces the host's own engine package with e and its dependencies. linked lists the packages of the
// host's build before the replacement.
func (w *hostWorkspace) placeEngine(e *engine.Source, own listedPackage, linked []listedPackage) error {
	if !own.Module.Main && own.Module.Path != own.ImportPath {
		return fmt.Errorf("the host's engine is only a part of the module %s, so no other can take its place; "+
			"give it a module of its own, or name no engine", own.Module.Path)
	}
	if err := includeImported(e, own, linked); err != nil {
		return err
	}
	versions := map[string]string{}
	for _, p := range linked {
		versions[p.Module.Path] = p.Module.Version
	}
	if err := w.addDependencies(e, versions, w.mainModule(own.ImportPath) != nil); err != nil {
		return err
	}
	renamed := &engine.Module{Path: own.ImportPath, GoVersion: e.Modules[0].GoVersion, Files: renamedFiles(e, own.ImportPath)}
	renamed.Files["embedbench_stamp.go"] = fmt.Appendf(nil,
		"package %s\n\nvar embedbenchStamp string\n\nfunc init() { embedbenchStamp = %q }\n", own.Name, stampOf(e))
	if own.Module.Main {
		return w.overlayFolder(own.Dir, renamed.Files)
	}
	return w.placeModule(renamed)
}

// includeImported adds to e the packages of its modules that the host imports but the engine itself does not.
func includeImported(e *engine.Source, own listedPackage, linked []listedPackage) error {
	var imported []string
	for _, p := range linked {
		if rest, ok := strings.CutPrefix(p.ImportPath, own.ImportPath+"/"); ok && p.Module == own.Module {
			imported = append(imported, path.Join(e.Package, rest))
		} else if slices.ContainsFunc(e.Modules[1:], func(m *engine.Module) bool { return m.Path == p.Module.Path }) {
			imported = append(imported, p.ImportPath)
		}
	}
	return e.Include(imported...)
}

// placeModule has the build take a module's files from memory, wherever the host has that module.
func (w *hostWorkspace) placeModule(m *engine.Module) error {
	if main := w.mainModule(m.Path); main != nil {
		return w.overlayFolder(main.Dir, m.Files)
	}
	dir, err := w.addModule(m)
	w.replace(module.Version{Path: m.Path}, module.Version{Path: dir})
	return err
}

// addDependencies adds the modules that the engine imports to the workspace. If the host has one too, the later
// version wins, as in any build. If the host is itself a version of the engine, e's version always wins.
func (w *hostWorkspace) addDependencies(e *engine.Source, hostVersions map[string]string, hostIsEngine bool) (err error) {
	w.sums = slices.Concat(w.sums, []byte("\n"), e.Modules[0].Files["go.sum"])
	imports := e.Imports()
	isImported := func(modulePath string) bool {
		return slices.ContainsFunc(imports, func(imported string) bool { return engine.Within(imported, modulePath) })
	}
	for _, required := range e.Modules[0].Requires {
		switch version, hostHasIt := hostVersions[required.Path]; {
		case !isImported(required.Path):
		case !hostHasIt:
			w.requires = append(w.requires, required)
		case hostIsEngine || semver.Compare(required.Version, version) > 0:
			w.replace(module.Version{Path: required.Path}, required)
		}
	}
	for _, r := range e.Replacements {
		w.replace(r.Old, r.New)
	}
	for _, m := range e.Modules[1:] {
		if !isImported(m.Path) {
			continue
		}
		if _, hostHasIt := hostVersions[m.Path]; !hostHasIt {
			w.requires = append(w.requires, module.Version{Path: m.Path, Version: placeholderVersion(m.Path)})
		}
		err = errors.Join(err, w.placeModule(m))
	}
	return err
}

// overlayFolder replaces the source of the packages under root with files. Their test files stay.
func (w *hostWorkspace) overlayFolder(root string, files map[string][]byte) error {
	for name := range files {
		if path.Ext(name) != ".go" {
			continue
		}
		dir := filepath.Join(root, path.Dir(name))
		listing, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, item := range listing {
			if engine.IsCompiled(item) {
				w.overlay[filepath.Join(dir, item.Name())] = nil
			}
		}
	}
	for name, text := range files {
		if name != "go.mod" && name != "go.sum" {
			w.overlay[filepath.Join(root, name)] = text
		}
	}
	return nil
}

// renamedFiles returns the engine's files, with paths and imports rewritten so that its lua package is at path to.
func renamedFiles(e *engine.Source, to string) map[string][]byte {
	rename := func(importPath string) string {
		for _, from := range []string{e.Package, e.Module} {
			if engine.Within(importPath, from) {
				return to + importPath[len(from):]
			}
		}
		return importPath
	}
	files := map[string][]byte{}
	for name, text := range e.Modules[0].Files {
		if name == "go.mod" || name == "go.sum" {
			continue
		}
		positions := token.NewFileSet()
		if file, err := parser.ParseFile(positions, name, text, parser.ImportsOnly); err == nil && path.Ext(name) == ".go" {
			for _, spec := range slices.Backward(file.Imports) {
				imported, _ := strconv.Unquote(spec.Path.Value)
				at := positions.File(spec.Pos()).Offset(spec.Path.Pos())
				text = slices.Concat(text[:at], []byte(strconv.Quote(rename(imported))), text[at+len(spec.Path.Value):])
			}
		}
		files[strings.TrimPrefix(rename(path.Join(e.Module, name)), to+"/")] = text
	}
	return files
}
