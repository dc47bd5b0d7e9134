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
	apiCheck    = "engine_api.go"
	shownErrors = 6
)

var (
	apiCheckLine   = regexp.MustCompile(`(?m)^\./` + apiCheck + `:(\d+):`)
	sourcePosition = regexp.MustCompile(`(?m)^\S+\.go:\d+(:\d+)?: `)
	snapshotFolder = regexp.MustCompile(`(\./)?_engine/\d+/`)
)

func (t *Target) inWorker(err error) bool { return strings.Contains(err.Error(), "# "+t.module()+"\n") }

// explain turns the go command's output into a short message with a way out.
func (t *Target) explain(err error) error {
	if err == nil {
		return nil
	}
	output := snapshotFolder.ReplaceAllString(err.Error(), "")
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "go: downloading") || strings.HasPrefix(line, "go: finding")
	})
	problem := "does not compile; mend it so that `go build` passes there"
	switch {
	case t.inWorker(err):
		problem = "has changed GopherLua's public API, which the workloads use; keep these parts as they were, or compare an earlier commit"
		if misfits := misfits(output); len(misfits) > 0 {
			lines = misfits
		}
	case !sourcePosition.MatchString(output):
		return fmt.Errorf("the go command cannot build the %s, %s; check the network, the disk and the engine's go.mod:%s", t.Side, t.Engine, excerpt(lines))
	}
	return fmt.Errorf("the %s, %s, %s:%s", t.Side, t.Engine, problem, excerpt(lines))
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
