//go:build unix

package e2e

import (
	"slices"
	"strings"
	"testing"
)

// floors has the packages under internal/, lowest floor first. docs/architecture.md has the picture.
var floors = []string{
	"metric side stats suggest evidence outcome",
	"gate trend",
	"catalog system progress git gotool workersource engine change worker build provenance collect cause yamlfile budget config report",
	"plan",
}

// longestChain is the most packages that may import one another in a row.
const longestChain = 6

// importsUnderInternal lists what each of the binary's own packages imports.
func importsUnderInternal(t *testing.T) map[string][]string {
	listing := execute(t, checkout, nil, "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/embedbench").
		exits(0).stdout
	if strings.Contains(listing, "go-cmp") || strings.Contains(listing, "gopher-lua") {
		t.Error("the runner links a library for tests, or an engine")
	}
	imports := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(listing, module+"/internal/", "./")) {
		if words := strings.Fields(line); strings.HasPrefix(words[0], "./") {
			imports[words[0]] = words[1:]
		}
	}
	return imports
}

func TestPackagesImportOnlyDownwards(t *testing.T) {
	t.Parallel()
	imports := importsUnderInternal(t)
	floorOf := func(path string) int {
		return slices.IndexFunc(floors, func(floor string) bool { return slices.Contains(strings.Fields(floor), path[len("./"):]) })
	}
	var chainFrom func(string) []string
	chainFrom = func(path string) (longest []string) {
		for _, imported := range imports[path] {
			if chain := chainFrom(imported); imports[imported] != nil && len(chain) > len(longest) {
				longest = chain
			}
		}
		return append([]string{path}, longest...)
	}
	judging := floorOf("./gate")
	for path, list := range imports {
		if chain := chainFrom(path); floorOf(path) < 0 || len(chain) > longestChain {
			t.Errorf("%s is on no floor, or starts too long a chain: %v", path, chain)
		}
		pure := floorOf(path) <= judging || path == "./report"
		for _, imported := range list {
			own := strings.HasPrefix(imported, "./")
			if own && floorOf(imported) > floorOf(path) || pure &&
				(own && floorOf(imported) > judging || imported == "os" || imported == "os/exec") {
				t.Errorf("%s may not import %s", path, imported)
			}
		}
	}
}

func TestHarnessImportsNoEngine(t *testing.T) {
	t.Parallel()
	listing := execute(t, checkout+"/embedworkload", nil, "go", "list", "-deps", "-f",
		"{{if not .Standard}}{{.ImportPath}}{{end}}", "./harness").exits(0)
	for _, path := range strings.Fields(listing.stdout) {
		if !strings.HasSuffix(path, "/harness") && !strings.HasSuffix(path, "/allocs") && !strings.HasSuffix(path, "/marks") {
			t.Errorf("the harness imports %s", path)
		}
	}
}
