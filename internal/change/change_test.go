package change

import (
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/synthetic"
)

const original = `package lua

import (
	"math/rand"

	"example.com/lua/pm"
)

type LState struct{ top int }

var handlers [2]func() int

func init() {
	handlers = [2]func() int{func() int { return 1 }, func() int { return 2 }}
}

func (ls *LState) Push(n int) { ls.top += n }

func roll() int { return rand.Intn(6) + pm.Find(1, 2) }

func unused() {}
`

// codeOf reads an engine whose files have had some replacements.
func codeOf(pairs ...string) *Code {
	edit := strings.NewReplacer(pairs...).Replace
	module := &engine.Module{Path: edit("example.com/lua"), GoVersion: edit("1.23"), Files: map[string][]byte{}}
	for name, text := range map[string]string{
		"state.go": original, "pm/pm.go": "package pm\nimport \"math/rand\"\nfunc Find(a, b int) int { return a + rand.Int() }\n",
		"fast.go": "//go:build fast\n\npackage lua\n\nfunc boost() int { return 7 }\n", "add_amd64.s": "RET\n",
	} {
		module.Files[edit(name)] = []byte(edit(text))
	}
	return Read(&engine.Source{Module: module.Path, Modules: []*engine.Module{module}}, evidence.BuildSettings{})
}

func differences(c *Code) string {
	changed, names := c.Diff(codeOf())
	for _, number := range changed {
		names = append(names, c.Functions[number].Name)
	}
	return strings.Join(names, "; ")
}

func TestDifferences(t *testing.T) {
	for _, c := range []struct {
		want  string
		pairs []string
	}{
		{"", []string{"example.com/lua", "example.org/you/fork/v2"}},
		{"", []string{"func roll() int { return", "// roll throws a die.\nfunc roll() int {\n/* once */ return", "(1, 2)", "(\n1,\n2,\n)"}},
		{"", []string{`"math/rand"`, `dice "math/rand"`, "rand.", "dice."}},
		{"", []string{"state.go", "moved.go", "func unused() {}", ""}},
		{"lua.(*LState).Push", []string{"+= n", "-= n"}},
		{"lua.roll", []string{"func roll", "//go:noinline\nfunc roll"}},
		{"lua.extra", []string{"func unused", "func extra"}},
		{"pm.Find", []string{"a + rand", "b + rand"}},
		{"func lua.init; lua.init.func2", []string{"return 2", "return 3"}},
		{"type lua.LState", []string{"top int", "top, pad int"}},
		{"var lua.handlers; var lua.table", []string{"var handlers", "var table"}},
		{"the declaration of lua.(*LState).Push; lua.(*LState).Pull", []string{"Push", "Pull"}},
		{"the file add_amd64.s", []string{"RET", "NOP\nRET"}},
		{"the file fast.go", []string{"return 7", "return 8"}},
		{"the go line of go.mod", []string{"1.23", "1.21"}},
		{"the import of math/rand; the import of math/rand/v2; pm.Find; lua.roll", []string{"math/rand", "math/rand/v2"}},
	} {
		if got := differences(codeOf(c.pairs...)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.pairs, got, c.want)
		}
	}
}

func TestLayoutIsNoDifference(t *testing.T) {
	synthetic.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for _, letter := range original {
			if text.WriteRune(letter); strings.ContainsRune("{(,+", letter) && !strings.HasSuffix(text.String(), "top +") {
				text.WriteString(rapid.SampledFrom([]string{"", " ", "\n", "\r\n\t", "/* a */", "// b\n"}).Draw(t, "gap"))
			}
		}
		formatted, err := format.Source([]byte(text.String()))
		if err != nil {
			t.Fatal(err)
		}
		for _, variant := range []string{text.String(), string(formatted)} {
			if got := differences(codeOf(original, variant)); got != "" {
				t.Fatalf("%s differs in:\n%s", got, variant)
			}
		}
	})
}

func TestMarksMoveNoLineAndLeaveTheEngineAlone(t *testing.T) {
	code := codeOf()
	marked := string(code.Marked("example.com/marks").Modules[0].Files["state.go"])
	if _, err := parser.ParseFile(token.NewFileSet(), "", marked, 0); err != nil ||
		strings.Count(marked, "\n") != strings.Count(original, "\n") || string(code.source.Modules[0].Files["state.go"]) != original {
		t.Errorf("%v:\n%s", err, marked)
	}
	if want := "Push(n int) {_embedbench.Ran[3] = true;"; !strings.Contains(marked, want) || code.Functions[3].Line != 17 {
		t.Errorf("want %s in:\n%s", want, marked)
	}
}

func TestFind(t *testing.T) {
	for name, want := range map[string][]int{"Push": {3}, "LState.Push": {3}, "lua.(*LState).Push": {3}, "func[12]": {1, 2}, "pusg": nil} {
		if got, err := codeOf().Find(name); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %v and %v", name, got, err)
		}
	}
}
