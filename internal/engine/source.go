package engine

import (
	"bytes"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"
)

// SourceLimit bounds the files that go into an engine's build. GopherLua has under 1 MiB.
const SourceLimit = 256 << 20

// An Engine is source held in memory, so that later edits cannot reach it.
type Engine struct {
	Identity
	// PackageDir is the folder that was read.
	PackageDir string
	// Modules are the engine's own, first, and those it has in folders or vendored.
	Modules []*Module
	// Replacements are the engine's replace lines that name released modules.
	Replacements []Replacement
	// Changes say why the engine is Dirty.
	Changes []string

	size int64
}

// A Module is the part of a module that the engine's package needs.
type Module struct {
	Path, Dir string
	// GoVersion is that of the go line, if there is one.
	GoVersion string
	Requires  []module.Version
	// Files are by slash-separated path within Dir.
	Files map[string][]byte
}

// A Replacement is one replace line.
type Replacement struct{ Old, New module.Version }

var (
	compiledFile = regexp.MustCompile(`^[^._].*\.(go|s|h|syso)$`)
	declaresLua  = regexp.MustCompile(`(?m)^func NewState\(`)
)

// readPackage reads the files of a folder that a build can compile.
func (e *Engine) readPackage(dir string) (map[string][]byte, error) {
	listing, err := os.ReadDir(dir)
	files := map[string][]byte{}
	for _, item := range listing {
		if name := item.Name(); !item.IsDir() && compiledFile.MatchString(name) && !strings.HasSuffix(name, "_test.go") {
			if files[name], err = e.readFile(filepath.Join(dir, name)); err != nil {
				return nil, err
			}
		}
	}
	return files, err
}

func (e *Engine) readFile(name string) ([]byte, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if e.size += info.Size(); e.size > SourceLimit {
		return nil, fmt.Errorf("with %s, the engine's source is over the limit of %d MiB", name, SourceLimit>>20)
	}
	return os.ReadFile(name)
}

// importsOf leaves syntax errors to the compiler, which words them better.
func importsOf(files map[string][]byte) (imports []string) {
	for name, text := range files {
		if file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly); path.Ext(name) == ".go" && file != nil {
			for _, spec := range file.Imports {
				imports = append(imports, strings.Trim(spec.Path.Value, "\"`"))
			}
		}
	}
	slices.Sort(imports)
	return slices.Compact(imports)
}

func read(at location) (*Engine, error) {
	e := &Engine{PackageDir: at.dir}
	files, err := e.readPackage(at.dir)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(files)), declaresLua.Match) {
		return nil, fmt.Errorf("%s holds no GopherLua engine (no Go file there declares NewState); %s", at.dir, forms)
	}
	vendored, err := e.readModules(at, importsOf(files))
	if err != nil {
		return nil, err
	}
	if err := e.follow(e.Package, vendored, map[string]bool{}); err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	for _, m := range e.Modules {
		for name, text := range m.Files {
			contents[m.Path+"/"+name] = text
		}
	}
	e.Digest, err = dirhash.Hash1(slices.Collect(maps.Keys(contents)), func(name string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(contents[name])), nil
	})
	return e, err
}

// Within reports whether an import path is parent or lies below it.
func Within(importPath, parent string) bool {
	return importPath == parent || strings.HasPrefix(importPath, parent+"/")
}

// follow reads a package, and the packages that it imports from local modules.
// Only they count, so an engine in a large repository stays cheap, and a change
// to its docs or tests is no new engine.
func (e *Engine) follow(importPath string, vendored vendorFolder, seen map[string]bool) error {
	if seen[importPath] {
		return nil
	}
	seen[importPath] = true
	owner := e.ownerOf(importPath, vendored)
	if owner == nil {
		return nil
	}
	inside := strings.TrimPrefix(importPath, owner.Path)
	dir := filepath.Join(owner.Dir, inside)
	files, err := e.readPackage(dir)
	if err != nil {
		return err
	}
	imports := importsOf(files)
	for _, name := range embeddedBy(dir, files) {
		if files[name], err = e.readFile(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	for name, text := range files {
		owner.Files[path.Join(".", inside, name)] = text
	}
	for _, imported := range imports {
		if e.isForeignPart(imported) {
			return fmt.Errorf("%s imports %s, which would mix in another copy of the engine; rename its imports so that parse, ast and pm come from %s", dir, imported, e.Package)
		}
		if err := e.follow(imported, vendored, seen); err != nil {
			return err
		}
	}
	return nil
}

var enginePart = regexp.MustCompile(`(?i)^(.*lua.*)/(parse|ast|pm)$`)

// isForeignPart reports whether an import is some other engine's copy of a package that this one has.
func (e *Engine) isForeignPart(importPath string) bool {
	part := enginePart.FindStringSubmatch(importPath)
	return part != nil && !Within(importPath, e.Package) && isDir(filepath.Join(e.PackageDir, part[2]))
}

func (e *Engine) ownerOf(importPath string, vendored vendorFolder) (owner *Module) {
	for _, m := range e.Modules {
		if Within(importPath, m.Path) && isDir(filepath.Join(m.Dir, strings.TrimPrefix(importPath, m.Path))) &&
			(owner == nil || len(m.Path) > len(owner.Path)) {
			owner = m
		}
	}
	if m := vendored.moduleOf(importPath); m != nil && (owner == nil || len(m.Path) > len(owner.Path)) {
		e.Modules = append(e.Modules, m)
		return m
	}
	return owner
}

// pathsFrom lists the engine's files relative to a folder.
func (e *Engine) pathsFrom(root string) (paths []string) {
	for _, m := range e.Modules {
		for name := range m.Files {
			relative, _ := filepath.Rel(root, filepath.Join(m.Dir, name))
			paths = append(paths, filepath.ToSlash(relative))
		}
	}
	slices.Sort(paths)
	return paths
}
