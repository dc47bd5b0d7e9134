package build

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/embedbench/embedbench/internal/workersource"
)

const (
	apiCheck    = "workloads/engine_api.go"
	shownErrors = 6
)

var (
	apiCheckLine   = regexp.MustCompile(`(?m)^(?:\./)?` + apiCheck + `:(\d+):`)
	sourcePosition = regexp.MustCompile(`(?m)^\S+\.go:\d+(:\d+)?: `)
	linkerError    = regexp.MustCompile(`(?m)^link: |: relocation target .* not defined`)
	progressLine   = regexp.MustCompile(`^(# |WORK=|go: downloading|go: finding)`)
	snapshotFolder = regexp.MustCompile(`(\./)?_engine/\d+/`)
)

// failedInWorkloads reports whether err is a compile error in package workloads. Linker errors come under main.
func (t *Target) failedInWorkloads(err error) bool {
	return strings.Contains(err.Error(), "# "+t.module()+"/workloads\n")
}

// explain turns the go command's output into a short error that says what to do.
func (t *Target) explain(err error) error {
	if err == nil {
		return nil
	}
	output := snapshotFolder.ReplaceAllString(err.Error(), "")
	lines := errorLines(output)
	problem := "does not compile; mend it so that `go build` passes there"
	switch {
	case t.failedInWorkloads(err):
		problem = "has changed GopherLua's public API, which the workloads use; keep these parts as they were, " +
			"or compare an earlier commit"
		if rules := brokenAPIRules(output); len(rules) > 0 {
			lines = rules
		}
	case linkerError.MatchString(output):
		problem = linkProblem(output)
	case !sourcePosition.MatchString(output):
		return fmt.Errorf("the go command cannot build the %s, %s; check the network, the disk, the engine's go.mod "+
			"and any --build setting:%s", t.Side, t.Engine, excerpt(lines))
	}
	return fmt.Errorf("the %s, %s, %s:%s", t.Side, t.Engine, problem, excerpt(lines))
}

// errorLines returns the go command's output without its progress lines and package headers.
func errorLines(output string) []string {
	return slices.DeleteFunc(strings.Split(output, "\n"), progressLine.MatchString)
}

func linkProblem(output string) string {
	if strings.Contains(output, "invalid reference to") {
		return "compiles but does not link: since Go 1.23 the linker refuses a //go:linkname into the standard library's " +
			"internals; if your own builds allow that, pass --build ldflags=-checklinkname=0"
	}
	return "compiles but does not link; mend it so that a program that imports it links with plain `go build`"
}

// brokenAPIRules returns the trailing comments of the lines of apiCheck that did not compile.
func brokenAPIRules(output string) (rules []string) {
	source := strings.Split(string(workersource.Read(apiCheck)), "\n")
	for _, match := range apiCheckLine.FindAllStringSubmatch(output, -1) {
		number, _ := strconv.Atoi(match[1])
		if _, rule, ok := strings.Cut(source[number-1], "// "); ok {
			rules = append(rules, rule)
		}
	}
	return slices.Compact(rules)
}

func excerpt(lines []string) string {
	if more := len(lines) - shownErrors; more > 0 {
		lines = append(lines[:shownErrors:shownErrors], fmt.Sprintf("and %d more", more))
	}
	return "\n    " + strings.Join(lines, "\n    ")
}
