package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/git"
)

// gopathGoVersion is the language that Go gives to code outside any module.
const gopathGoVersion = "1.21"

// A location is where an engine's package is.
type location struct {
	dir string
	// top, if set, is the highest folder that belongs to the source.
	top string
	// original is the working tree that top was exported from, if it was.
	original string
	// missing are the folders of the submodules that the export had to leave empty.
	missing []string
}

// moduleRoot is the nearest folder with a go.mod, or "".
func (l location) moduleRoot() string { return l.nearest("go.mod") }

// nearest is the first folder, going up, that has a file of that name, or "".
func (l location) nearest(name string) string {
	for dir := l.dir; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return dir
		}
		if dir == l.top || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// folder resolves the target of a replace line. For an exported commit, a target outside the repository is resolved
// from the original working tree, and a target inside it is taken from the export.
func (l location) folder(root, target string) string {
	dir := target
	if !filepath.IsAbs(target) {
		dir = filepath.Join(root, target)
	}
	if l.original == "" {
		return dir
	}
	if relative, err := filepath.Rel(l.top, dir); err == nil && filepath.IsLocal(relative) {
		return dir
	} else if !filepath.IsAbs(target) && strings.HasPrefix(root, l.top) {
		dir = filepath.Join(l.original, relative)
	}
	if inside, ok := git.Inside(l.original, dir); ok {
		return filepath.Join(l.top, inside)
	}
	return dir
}

// checkPresent refuses a folder that lies in a submodule which could not be exported.
func (l location) checkPresent(dir string) error {
	for _, submodule := range l.missing {
		if relative, err := filepath.Rel(submodule, dir); err == nil && filepath.IsLocal(relative) {
			return fmt.Errorf("the engine needs the submodule %s, whose commit this clone lacks; "+
				"run `git submodule update --init --recursive`, and then `git fetch` in the submodule", submodule)
		}
	}
	return nil
}

// readModule reads a folder's go.mod and go.sum, where it has them.
func readModule(modulePath, dir string) (*Module, *modfile.File, error) {
	m := &Module{Path: modulePath, Dir: dir, GoVersion: gopathGoVersion, Files: map[string][]byte{}}
	for _, name := range []string{"go.mod", "go.sum"} {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			m.Files[name] = text
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
	}
	text, ok := m.Files["go.mod"]
	if !ok {
		return m, &modfile.File{}, nil
	}
	file, err := modfile.Parse(filepath.Join(dir, "go.mod"), []byte(strings.TrimPrefix(string(text), "\ufeff")), nil)
	if err != nil {
		return nil, nil, fmt.Errorf("mend this go.mod: %w", err)
	}
	if file.Module != nil {
		m.Path = cmp.Or(modulePath, file.Module.Mod.Path)
	}
	m.GoVersion = ""
	if file.Go != nil {
		m.GoVersion = file.Go.Version
	}
	for _, required := range file.Require {
		m.Requires = append(m.Requires, required.Mod)
	}
	return m, file, nil
}

// ownPath infers an engine's import path from its import of its own parse package, or returns "". An engine without
// a go.mod has no other name.
func ownPath(dir string, imports []string) string {
	for _, imported := range imports {
		if parent, ok := strings.CutSuffix(imported, "/parse"); ok && strings.Contains(parent, ".") &&
			isDir(filepath.Join(dir, "parse")) {
			return parent
		}
	}
	return ""
}

// readModules sets the engine's module and package paths, and finds where its dependencies come from.
func (e *Source) readModules(at location, imports []string) (vendorFolder, error) {
	root, self := cmp.Or(at.moduleRoot(), at.dir), ownPath(at.dir, imports)
	own, file, err := readModule("", root)
	if err != nil {
		return vendorFolder{}, err
	}
	inside, err := filepath.Rel(root, at.dir)
	if err != nil {
		return vendorFolder{}, err
	}
	own.Path = cmp.Or(own.Path, self, evidence.Upstream)
	e.at = at
	e.Package = path.Join(own.Path, filepath.ToSlash(inside))
	switch {
	case self == "" || self == e.Package:
	case root == at.dir:
		return vendorFolder{}, fmt.Errorf("%s declares the module %s but imports %s/parse, "+
			"which would mix in another copy of the engine; "+
			"rename its imports of parse, ast and pm too", root, own.Path, self)
	default:
		// The engine was copied into another module, and still imports itself by its old path.
		own = &Module{Path: self, Dir: at.dir, GoVersion: own.GoVersion, Requires: own.Requires, Files: map[string][]byte{}}
		e.Package = self
	}
	e.Module, e.Modules = own.Path, []*Module{own}

	if vendored := openVendor(root); vendored.dir != "" {
		own.Requires = nil // The folder has all that the build needs.
		return vendored, nil
	}
	return vendorFolder{}, e.readReplacements(at, root, file.Replace)
}

// readReplacements keeps the engine's replace lines, which Go would otherwise
// ignore in a dependency.
func (e *Source) readReplacements(at location, root string, lines []*modfile.Replace) error {
	own := e.Modules[0]
	for _, line := range lines {
		dir := at.folder(root, line.New.Path)
		switch {
		case line.Old.Path == own.Path:
		case line.New.Version != "":
			e.Replacements = append(e.Replacements, Replacement{line.Old, line.New})
		case isDir(dir) || at.checkPresent(dir) != nil:
			m, _, err := readModule(line.Old.Path, dir)
			if err != nil {
				return err
			}
			e.Modules = append(e.Modules, m)
		default:
			// The folder is missing. Drop the requirement, as only the engine's tests or tools may need it.
			own.Requires = slices.DeleteFunc(own.Requires, func(v module.Version) bool { return v.Path == line.Old.Path })
		}
	}
	return nil
}
