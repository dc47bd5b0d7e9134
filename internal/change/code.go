// Package change finds the functions that differ between two engines, and makes the
// coverage build's copy of one, in which each function marks that it has run.
package change

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/suggest"
)

// Code is an engine's source, cut into the parts that are compared.
type Code struct {
	// Functions are in the order of their files and lines. A coverage build marks each by its index.
	Functions []Function

	source *engine.Source
	// rest has the fingerprints of everything outside Functions, by a readable name such as "the file x.s".
	rest map[string]string
	// signatures has the signatures of methods, and of functions that shadow a predeclared name.
	signatures map[string]string
	// clauseEnds has the offset after each file's package clause.
	clauseEnds map[string]int
}

// A Function is a declared function, or a literal in a package-level declaration or init, such as an opcode.
type Function struct {
	evidence.Function
	// identity is the function's folder and fingerprint. It is equal in two engines if the code is.
	identity string
	// bodyStart is the offset after its opening brace.
	bodyStart int
}

// Read parses an engine. Functions come only from those files of its own module that the settings compile.
func Read(e *engine.Source, settings evidence.BuildSettings) *Code {
	c := &Code{source: e, rest: map[string]string{}, signatures: map[string]string{}, clauseEnds: map[string]int{}}
	own := e.Modules[0]
	platform := build.Default
	platform.BuildTags, platform.CgoEnabled = strings.Split(settings.Tags, ","), settings.CgoEnabled == "1"
	platform.JoinPath = path.Join
	platform.OpenFile = func(name string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(string(own.Files[name]))), nil
	}
	for _, name := range slices.Sorted(maps.Keys(own.Files)) {
		compiled, _ := platform.MatchFile(path.Split(name))
		if name != "go.mod" && name != "go.sum" && (path.Ext(name) != ".go" || !compiled || !c.addFile(name)) {
			c.rest["the file "+name] = strings.ReplaceAll(string(own.Files[name]), e.Module, "")
		}
	}
	c.addDependencies()
	return c
}

// addDependencies notes the language version, what is imported, and where that comes from.
func (c *Code) addDependencies() {
	e := c.source
	c.rest["the go line of go.mod"] = e.Modules[0].GoVersion
	for _, imported := range e.Imports() {
		if engine.Within(imported, e.Module) {
			continue
		}
		c.rest["the import of "+imported] = "imported"
		if host, _, _ := strings.Cut(imported, "/"); strings.Contains(host, ".") {
			c.rest["the dependencies in go.mod"] = fmt.Sprint(e.Modules[0].Requires, e.Replacements)
		}
	}
	for _, m := range e.Modules[1:] {
		if slices.ContainsFunc(slices.Collect(maps.Keys(m.Files)), func(name string) bool { return path.Ext(name) == ".go" }) {
			c.rest["the module "+m.Path] = fmt.Sprint(m.Files)
		}
	}
}

// A file is a parsed Go file.
type file struct {
	*ast.File
	name      string
	text      []byte
	positions *token.File
	// imports maps each import's local name to its path. The engine's own packages have relative paths.
	imports map[string]string
}

// addFile adds a file's declarations. It returns false if the file does not parse, or uses cgo.
func (c *Code) addFile(name string) bool {
	positions := token.NewFileSet()
	f := file{name: name, text: c.source.Modules[0].Files[name], imports: map[string]string{}}
	var err error
	if f.File, err = parser.ParseFile(positions, name, f.text, parser.SkipObjectResolution); err != nil {
		return false
	}
	f.positions = positions.File(f.Pos())
	for _, spec := range f.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if imported == "C" {
			return false
		}
		if engine.Within(imported, c.source.Module) {
			imported = "." + strings.TrimPrefix(imported, c.source.Module)
		}
		if spec.Name == nil {
			f.imports[packageName(imported)] = imported
		} else if f.imports[spec.Name.Name] = imported; spec.Name.Name == "." {
			c.rest["the dot imports of "+name] += imported
		}
	}
	c.clauseEnds[name] = f.positions.Offset(f.Name.End())
	from := f.Name.End()
	for _, declaration := range f.Decls {
		// What lies between two declarations belongs to the second: its directives are there.
		c.addDeclaration(f, declaration, f.fingerprint(from, declaration.End()))
		from = declaration.End()
	}
	return true
}

func (c *Code) addDeclaration(f file, declaration ast.Decl, fingerprint string) {
	var name string
	switch d := declaration.(type) {
	case *ast.GenDecl:
		if d.Tok == token.IMPORT || len(d.Specs) == 0 {
			return
		}
		name = firstName(d.Specs[0])
		c.rest[fmt.Sprintf("%s %s.%s", d.Tok, f.Name, name)] += fingerprint
	case *ast.FuncDecl:
		name = nameOf(d)
		if d.Recv != nil || types.Universe.Lookup(name) != nil {
			c.signatures[fmt.Sprintf("the declaration of %s.%s", f.Name, name)] = signatureOf(d)
		}
		if name != "init" && d.Body != nil {
			c.addFunction(f, name, d, d.Body, fingerprint)
			return
		}
		c.rest[fmt.Sprintf("func %s.%s", f.Name, name)] += fingerprint
	}
	literals := 0
	ast.Inspect(declaration, func(node ast.Node) bool {
		literal, ok := node.(*ast.FuncLit)
		if ok {
			literals++
			c.addFunction(f, fmt.Sprintf("%s.func%d", name, literals), literal, literal.Body,
				f.fingerprint(literal.Pos(), literal.End()))
		}
		return !ok
	})
}

// addFunction records a function. The fingerprint of a declared function must include its name.
func (c *Code) addFunction(f file, name string, node ast.Node, body *ast.BlockStmt, fingerprint string) {
	c.Functions = append(c.Functions, Function{
		Name: f.Name.Name + "." + name, File: f.name, Line: f.positions.PositionFor(node.Pos(), false).Line,
		identity: path.Dir(f.name) + " " + fingerprint, bodyStart: f.positions.Offset(body.Lbrace) + 1,
	})
}

// Diff compares the code with a reference's. changed has the indexes of new or changed Functions, and outside
// names the differences outside functions. A removed function is in neither, as its callers changed too. A removed
// method is in outside, as it can change which interfaces a type satisfies.
func (c *Code) Diff(reference *Code) (changed []int, outside []string) {
	known := map[string]bool{}
	for _, f := range reference.Functions {
		known[f.identity] = true
	}
	for i, f := range c.Functions {
		if !known[f.identity] {
			changed = append(changed, i)
		}
	}
	for _, sides := range [][2]map[string]string{
		{c.rest, reference.rest}, {reference.rest, c.rest}, {reference.signatures, c.signatures},
	} {
		for name, fingerprint := range sides[0] {
			if other, ok := sides[1][name]; !ok || other != fingerprint {
				outside = append(outside, name)
			}
		}
	}
	slices.Sort(outside)
	return changed, slices.Compact(outside)
}

// Find returns the indexes of the functions whose names end in a name, with or without the brackets
// around a receiver. If there is none, it takes the name as a regular expression.
func (c *Code) Find(name string) (found []int, err error) {
	plain := strings.NewReplacer("(*", "", ")", "")
	pattern, notPattern := regexp.Compile(name)
	var names []string
	var matching []int
	for i, f := range c.Functions {
		names = append(names, f.Name)
		if strings.HasSuffix("."+plain.Replace(f.Name), "."+plain.Replace(name)) {
			found = append(found, i)
		} else if notPattern == nil && pattern.MatchString(f.Name) {
			matching = append(matching, i)
		}
	}
	if len(found) == 0 {
		found = matching
	}
	if len(found) == 0 {
		return nil, suggest.Unknown("function of the engine", name, names)
	}
	return found, nil
}
