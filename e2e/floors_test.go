//go:build unix

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// floors has the packages under internal/, lowest floor first. docs/architecture.md has the picture.
var floors = []string{
	"metric workload side stats suggest evidence outcome",
	"gate trend plot",
	"catalog answer system progress git gotool workersource engine change worker build provenance " +
		"program collect profiling sizing cause yamlfile budget config audit report render",
	"experiment lineage",
	"bisect calibrate explain history listing measure qualify",
}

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
	judging := floorOf("./gate")
	for path, list := range imports {
		if floorOf(path) < 0 {
			t.Errorf("%s is on no floor", path)
		}
		pure := floorOf(path) <= judging || path == "./report" || path == "./render"
		for _, imported := range list {
			own := strings.HasPrefix(imported, "./")
			if own && floorOf(imported) > floorOf(path) || pure &&
				(own && floorOf(imported) > judging && imported != "./report" || imported == "os" || imported == "os/exec") {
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
		if !slices.Contains([]string{"harness", "abort", "allocs", "lanes", "marks", "startup", "system"}, filepath.Base(path)) {
			t.Errorf("the harness imports %s", path)
		}
	}
}
