package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/embedbench/embedbench/internal/outcome"
)

//go:embed mutant.go.txt
var mutantSource string

// everything runs the default compare of v1.1.2 against the frozen reference, and its core suite beside that.
func (b *bench) everything(trials int) {
	rows := map[string]*row{}
	for trial := range trials {
		c, seed := conditions[trial%len(conditions)], b.firstSeed+trial
		engines := []string{"compare", fmt.Sprint("--seed=", seed), "--candidate=v1.1.2"}
		if c.changingSpeed {
			engines = append(engines, "--candidate", b.engine(c, 0), "--reference", b.engine(c, 0))
		}
		b.embedbench(append(engines, "--filter=^state_minimal$", "--leaks=false")...) // Fills the link cache.
		for _, suite := range []string{"core", "all"} {
			label := suite + ", " + c.name
			if rows[label] == nil {
				rows[label] = newRow(label)
			}
			c.during(seed, func() {
				r := b.embedbench(append(engines, "--suite", suite)...)
				rows[label].add(r, r.wallRatios())
			})
		}
	}
	printHeader("| Suite " + rowHeader)
	for _, label := range slices.Sorted(maps.Keys(rows)) {
		fmt.Println(rows[label])
	}
}

// mutants slows down each of so many functions, drawn from all that some workload's units run.
// Each run has only the workloads that run its function, as no other could fail.
func (b *bench) mutants(count int, exact bool) {
	var functions []outcome.Coverage
	listing := output(b.dir, filepath.Join(b.dir, "embedbench"), "list", "--function=.", "--engine=v1.1.2", "--format=json")
	check(json.Unmarshal(listing, &functions))
	functions = slices.DeleteFunc(functions, func(f outcome.Coverage) bool { return len(f.Workloads) == 0 })
	rand.New(rand.NewPCG(uint64(b.firstSeed), 0)).Shuffle(len(functions), func(i, j int) {
		functions[i], functions[j] = functions[j], functions[i]
	})

	runs := newRow(fmt.Sprintf("seed %d, of %d functions, exact %t", b.firstSeed, len(functions), exact))
	var missed []string
	for _, f := range functions[:count] {
		dir := filepath.Join(b.dir, "mutant")
		b.copyEngine(dir)
		plantMutant(dir, f, exact)
		log.Print(f.Name)
		r := b.embedbench("compare", "--candidate", dir, "--reference=v1.1.2", "--causes=false", "--metrics=cpu,wall",
			"--max-time=20s", "--filter=^("+strings.Join(f.Workloads, "|")+")$")
		if runs.add(r, nil); r.Verdict != "regression" {
			missed = append(missed, f.Name)
		}
		check(os.RemoveAll(dir))
	}
	printHeader("| Mutants " + rowHeader)
	fmt.Printf("%s\n\nNot failed: %s\n", runs, strings.Join(missed, ", "))
}

func plantMutant(dir string, f outcome.Coverage, exact bool) {
	path, positions := filepath.Join(dir, f.File), token.NewFileSet()
	text, err := os.ReadFile(path)
	check(err)
	file, err := parser.ParseFile(positions, path, text, 0)
	check(err)
	// The first block from the function's line on is its body.
	for node := range ast.Preorder(file) {
		if body, ok := node.(*ast.BlockStmt); ok && positions.PositionFor(body.Pos(), false).Line >= f.Line {
			offset := positions.File(body.Pos()).Offset
			text = slices.Insert(text, offset(body.Lbrace)+1, []byte("defer mutant.Leave(mutant.Enter());")...)
			text = slices.Insert(text, offset(file.Name.End()), []byte(`; import "github.com/yuin/gopher-lua/mutant"`)...)
			break
		}
	}
	check(os.WriteFile(path, text, 0o600))
	check(os.Mkdir(filepath.Join(dir, "mutant"), 0o700))
	source := strings.Replace(mutantSource, "EXACT", strconv.FormatBool(exact), 1)
	check(os.WriteFile(filepath.Join(dir, "mutant", "mutant.go"), []byte(source), 0o600))
}
