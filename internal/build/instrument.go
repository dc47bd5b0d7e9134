package build

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/workersource"
)

// This file makes the copies of package testing and of the user's test files that a host
// is built with. No line moves, so failures and profiles point at the real files.

//go:embed testing_hooks.go.txt
var testingHooks []byte

// wrappedFunctions are the functions of testing/benchmark.go that withHooks renames and testingHooks wraps.
var wrappedFunctions = []string{
	"func runBenchmarks(", "func (b *B) run1(", "func (b *B) run(", "func (b *B) Loop(", "func (b *B) RunParallel(",
	"func (b *B) StartTimer(", "func (b *B) StopTimer(", "func (b *B) ResetTimer(", "func (b *B) Elapsed(",
}

// withHooks adds the hooks to the text of testing/benchmark.go.
func withHooks(text []byte) ([]byte, error) {
	for _, declaration := range wrappedFunctions {
		at := bytes.Index(text, []byte("\n"+declaration))
		if at < 0 {
			return nil, fmt.Errorf("package testing of this Go has no %q; name an earlier Go with --build go=PATH", declaration)
		}
		text = slices.Insert(text, at+strings.LastIndexByte(declaration, ' ')+2, []byte("own")...)
	}
	text = bytes.Replace(text, []byte("\npackage testing"), []byte("\npackage testing; import embedbenchTestlog \"internal/testlog\""), 1)
	return append(text, testingHooks...), nil
}

// hasHooks reports whether a test binary was built with the copy of package testing that withHooks makes.
func hasHooks(program []byte) bool { return bytes.Contains(program, []byte("EMBEDBENCH_ACCESS_LOG")) }

// withUnitEnds has a test file import package gobench, and call its EndUnit at the top of each
// benchmark loop. It leaves a file with a syntax error to the compiler.
func withUnitEnds(text []byte) []byte {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", text, parser.SkipObjectResolution)
	if err != nil {
		return text
	}
	insert := func(at token.Pos, code string) {
		text = slices.Insert(text, positions.File(at).Offset(at), []byte(code)...)
	}
	name := "_"
	for _, body := range slices.Backward(benchmarkLoops(file)) {
		name = "_embedbench"
		insert(body.Lbrace+1, name+".EndUnit();")
	}
	insert(file.Name.End(), fmt.Sprintf("; import %s %q", name, workersource.Module+"/gobench"))
	return text
}

// loopSelectors maps testing.B and testing.PB to their fields and methods that control a benchmark loop.
var loopSelectors = map[string][]string{"B": {"N", "Loop"}, "PB": {"Next"}}

// benchmarkLoops returns the bodies of the loops over b.N, b.Loop and pb.Next, in source order. It matches names
// without type checking. A false or missed match changes only where a worker's turn can end.
func benchmarkLoops(file *ast.File) (bodies []*ast.BlockStmt) {
	drivers := map[string][]string{}
	isDriver := func(node ast.Node) bool {
		selector, ok := node.(*ast.SelectorExpr)
		return ok && slices.Contains(drivers[lastName(selector.X)], selector.Sel.Name)
	}
	for node := range ast.Preorder(file) {
		var body *ast.BlockStmt
		switch node := node.(type) {
		case *ast.Field:
			if pointer, ok := node.Type.(*ast.StarExpr); ok {
				for _, name := range node.Names {
					drivers[name.Name] = append(drivers[name.Name], loopSelectors[lastName(pointer.X)]...)
				}
			}
		case *ast.ForStmt:
			body = node.Body
		case *ast.RangeStmt:
			body = node.Body
		}
		if body == nil {
			continue
		}
		for part := range ast.Preorder(node) {
			if part == body {
				break
			} else if isDriver(part) {
				bodies = append(bodies, body)
				break
			}
		}
	}
	slices.SortFunc(bodies, func(a, b *ast.BlockStmt) int { return int(a.Lbrace - b.Lbrace) })
	return bodies
}

// lastName returns "b" for the expressions b and a.b, and "" for any other kind of expression.
func lastName(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}
