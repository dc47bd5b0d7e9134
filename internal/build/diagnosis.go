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
	chatter        = regexp.MustCompile(`^(# |WORK=|go: downloading|go: finding)`)
	snapshotFolder = regexp.MustCompile(`(\./)?_engine/\d+/`)
)

// inWorker reports whether the compiler refused the workloads. The linker's errors come under the main package.
func (t *Target) inWorker(err error) bool {
	return strings.Contains(err.Error(), "# "+t.module()+"/workloads\n")
}

// explain turns the go command's output into a short message with a way out.
func (t *Target) explain(err error) error {
	if err == nil {
		return nil
	}
	output := snapshotFolder.ReplaceAllString(err.Error(), "")
	lines := complaints(output)
	problem := "does not compile; mend it so that `go build` passes there"
	switch {
	case t.inWorker(err):
		problem = "has changed GopherLua's public API, which the workloads use; keep these parts as they were, " +
			"or compare an earlier commit"
		if misfits := misfits(output); len(misfits) > 0 {
			lines = misfits
		}
	case linkerError.MatchString(output):
		problem = linkProblem(output)
	case !sourcePosition.MatchString(output):
		return fmt.Errorf("the go command cannot build the %s, %s; check the network, the disk, the engine's go.mod "+
			"and any --build setting:%s", t.Side, t.Engine, excerpt(lines))
	}
	return fmt.Errorf("the %s, %s, %s:%s", t.Side, t.Engine, problem, excerpt(lines))
}

// complaints are the lines of the go command's output that say what is wrong.
func complaints(output string) []string {
	return slices.DeleteFunc(strings.Split(output, "\n"), chatter.MatchString)
}

func linkProblem(output string) string {
	if strings.Contains(output, "invalid reference to") {
		return "compiles but does not link: since Go 1.23 the linker refuses a //go:linkname into the standard library's " +
			"internals; if your own builds allow that, pass --build ldflags=-checklinkname=0"
	}
	return "compiles but does not link; mend it so that a program that imports it links with plain `go build`"
}

// misfits are the comments on those lines of the worker's API check that failed.
func misfits(output string) (rules []string) {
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
