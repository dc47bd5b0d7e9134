// Package engine resolves a release, folder or commit to an engine's source and the identity that evidence records.
package engine

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/embedbench/embedbench/internal/evidence"
)

// SourceLimit bounds the files that go into an engine's build. GopherLua has under 1 MiB.
const SourceLimit = 256 << 20

// ErrNoEngine is the error for a folder that does not hold a GopherLua engine.
var ErrNoEngine = errors.New("holds no GopherLua engine")

// A Source is an engine's source, held in memory, so that later edits cannot reach it.
type Source struct {
	// Engine is the identity that evidence records.
	evidence.Engine
	// PackageDir is the folder that was read.
	PackageDir string
	// Modules has the engine's own module first, and then its dependencies that are in local folders or vendored.
	Modules []*Module
	// Replacements are the engine's replace lines that name released modules.
	Replacements []Replacement
	// Changes say why the engine is Dirty.
	Changes []string

	// NoRevision is why git could not give a Revision: there is no repository, or git does not trust it.
	NoRevision error

	at       location
	vendored vendorFolder
	size     int64
	// seen has the import paths that were followed. Their files are never read again.
	seen map[string]bool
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
	compiledFile = regexp.MustCompile(`^[^._].*\.(go|s|h|c|syso)$`)
	declaresLua  = regexp.MustCompile(`(?m)^func NewState\(`)
)

var declaresState = regexp.MustCompile(`(?m)^type LState struct\b`)

// DeclaresState reports whether a Go file declares the LState struct, which an engine does and a wrapper does not.
func DeclaresState(text []byte) bool { return declaresState.Match(text) }

// IsCompiled reports whether a build can compile a file into its package. Tests are not among those.
func IsCompiled(item fs.DirEntry) bool {
	return !item.IsDir() && compiledFile.MatchString(item.Name()) && !strings.HasSuffix(item.Name(), "_test.go")
}

// readPackage reads the files of a folder that a build can compile.
func (e *Source) readPackage(dir string) (map[string][]byte, error) {
	listing, err := os.ReadDir(dir)
	files := map[string][]byte{}
	for _, item := range listing {
		if name := item.Name(); IsCompiled(item) {
			if files[name], err = e.readFile(filepath.Join(dir, name)); err != nil {
				return nil, err
			}
		}
	}
	return files, err
}

func (e *Source) readFile(name string) ([]byte, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	e.size += info.Size()
	if e.size > SourceLimit {
		return nil, fmt.Errorf("with %s, the engine's source is over the limit of %d MiB", name, SourceLimit>>20)
	}
	return os.ReadFile(name)
}

// importsOf leaves syntax errors to the compiler, which words them better.
func importsOf(files map[string][]byte) (imports []string) {
	for name, text := range files {
		if file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly); path.Ext(name) == ".go" &&
			file != nil {
			for _, spec := range file.Imports {
				imports = append(imports, strings.Trim(spec.Path.Value, "\"`"))
			}
		}
	}
	slices.Sort(imports)
	return slices.Compact(imports)
}

func read(at location) (*Source, error) {
	e := &Source{PackageDir: at.dir, seen: map[string]bool{}}
	if err := at.checkPresent(at.dir); err != nil {
		return nil, err
	}
	files, err := e.readPackage(at.dir)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(files)), declaresLua.Match) {
		return nil, fmt.Errorf("%s %w (no Go file there declares NewState); %s", at.dir, ErrNoEngine, forms)
	}
	if e.vendored, err = e.readModules(at, importsOf(files)); err != nil {
		return nil, err
	}
	return e, e.Include(e.Package)
}

// Include reads some of the engine's packages, with all that they import, and brings Digest up to date.
func (e *Source) Include(importPaths ...string) error {
	for _, importPath := range importPaths {
		if err := e.follow(importPath); err != nil {
			return err
		}
	}
	return e.updateDigest()
}

// Edited returns a copy of the engine in which files replace those of the same names in its own module.
func (e *Source) Edited(files map[string][]byte) *Source {
	edited, own := *e, *e.Modules[0]
	own.Files = maps.Clone(own.Files)
	maps.Copy(own.Files, files)
	edited.Modules, edited.seen = slices.Concat([]*Module{&own}, e.Modules[1:]), maps.Clone(e.seen)
	_ = edited.updateDigest() // Only a file's name can fail it, and those are as they were.
	return &edited
}

func (e *Source) updateDigest() (err error) {
	contents := map[string][]byte{}
	for _, m := range e.Modules {
		for name, text := range m.Files {
			contents[m.Path+"/"+name] = text
		}
	}
	e.Digest, err = dirhash.Hash1(slices.Collect(maps.Keys(contents)), func(name string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(contents[name])), nil
	})
	return err
}

// Imports lists what the engine's files import.
func (e *Source) Imports() (imports []string) {
	for _, m := range e.Modules {
		imports = append(imports, importsOf(m.Files)...)
	}
	return imports
}

// Within reports whether an import path is parent or lies below it.
func Within(importPath, parent string) bool {
	return importPath == parent || strings.HasPrefix(importPath, parent+"/")
}

// follow reads a package, and the packages that it imports from local modules.
// Only they count, so an engine in a large repository stays cheap, and a change
// to its docs or tests is no new engine.
func (e *Source) follow(importPath string) error {
	if e.seen[importPath] {
		return nil
	}
	e.seen[importPath] = true
	for _, m := range e.Modules {
		if inside, ok := strings.CutPrefix(importPath, m.Path); ok && Within(importPath, m.Path) {
			if err := e.at.checkPresent(filepath.Join(m.Dir, inside)); err != nil {
				return err
			}
		}
	}
	owner := e.ownerOf(importPath)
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
		if e.isOtherEnginesPackage(imported) {
			return fmt.Errorf("%s imports %s, though other files import the engine's packages from %s, "+
				"which would mix in another copy "+
				"of the engine; rename its imports so that parse, ast and pm all come from one path", dir, imported, e.Package)
		}
		if err := e.follow(imported); err != nil {
			return err
		}
	}
	return nil
}

// isOtherEnginesPackage reports whether an import is parse, ast or pm from another copy of the engine. The path
// must either contain "lua" or lie in no module that the engine requires.
func (e *Source) isOtherEnginesPackage(importPath string) bool {
	parent, part := path.Split(importPath)
	host, _, _ := strings.Cut(parent, "/")
	if !slices.Contains([]string{"parse", "ast", "pm"}, part) || !strings.Contains(host, ".") ||
		Within(importPath, e.Package) || !isDir(filepath.Join(e.PackageDir, part)) {
		return false
	}
	required := e.vendored.moduleOf(importPath) != nil || slices.ContainsFunc(e.Modules, func(m *Module) bool {
		return Within(importPath, m.Path) || slices.ContainsFunc(m.Requires, func(v module.Version) bool {
			return Within(importPath, v.Path)
		})
	})
	return strings.Contains(strings.ToLower(parent), "lua") || !required
}

func (e *Source) ownerOf(importPath string) (owner *Module) {
	for _, m := range e.Modules {
		if Within(importPath, m.Path) && isDir(filepath.Join(m.Dir, strings.TrimPrefix(importPath, m.Path))) &&
			(owner == nil || len(m.Path) > len(owner.Path)) {
			owner = m
		}
	}
	if m := e.vendored.moduleOf(importPath); m != nil && (owner == nil || len(m.Path) > len(owner.Path)) {
		e.Modules = append(e.Modules, m)
		return m
	}
	return owner
}

// pathsFrom lists the engine's files relative to a folder.
func (e *Source) pathsFrom(root string) (paths []string) {
	for _, m := range e.Modules {
		for name := range m.Files {
			relative, _ := filepath.Rel(root, filepath.Join(m.Dir, name))
			paths = append(paths, filepath.ToSlash(relative))
		}
	}
	slices.Sort(paths)
	return paths
}
