package worker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/system"
)

// A TestBinary has the tests and benchmarks of one package of a host module.
type TestBinary struct {
	Binary
	// Dir is the package's folder, where go test would run it.
	Dir string
	// HasBenchmarks is unset for a package with tests alone.
	HasBenchmarks bool
	// Args are the user's own, for every run of the binary.
	Args []string
}

// Bundle makes one worker of the test binaries in a folder.
func Bundle(of side.Side, folder string, packages map[string]TestBinary) Binary {
	var listing []byte
	for _, path := range slices.Sorted(maps.Keys(packages)) {
		listing = fmt.Appendf(listing, "%s  %s\n", packages[path].SHA256, path)
	}
	return Binary{Side: of, Path: folder, SHA256: fmt.Sprintf("%x", sha256.Sum256(listing)), Packages: packages}
}

// command runs the binary as go test would, in the user's environment.
func (t TestBinary) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := system.Command(ctx, t.Path, slices.Concat(args, []string{"-test.paniconexit0"}, t.Args)...)
	cmd.Dir, cmd.Env = t.Dir, append(system.ToolEnvironment(), "PWD="+t.Dir)
	return cmd
}

// A TestRun is how a package's tests ended.
type TestRun struct {
	// Failed names the failing tests and subtests. It has WholePackage too if the run broke off, or failed without naming a test.
	Failed []string
	Output string
}

// WholePackage is the entry of Failed for a crash, a timeout or a failure in TestMain. Some tests may not have run.
const WholePackage = "(the test run as a whole)"

var failedTest = regexp.MustCompile(`(?m)^\s*--- FAIL: (\S+)`)

// Test runs the package's tests, within go test's own limit of ten minutes.
func (t TestBinary) Test(ctx context.Context) (run TestRun, err error) {
	log, err := os.Create(t.Path + ".log")
	if err != nil {
		return run, err
	}
	defer log.Close()
	cmd := t.command(ctx, "-test.timeout=10m")
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return run, err
	}
	exit := cmd.Wait()
	_ = system.KillTree(cmd.Process) // Whatever it left running.
	if exit == nil || ctx.Err() != nil {
		return run, context.Cause(ctx)
	}
	output, err := io.ReadAll(io.NewSectionReader(log, 0, LogLimit))
	run.Output = string(output)
	for _, match := range failedTest.FindAllStringSubmatch(run.Output, -1) {
		run.Failed = append(run.Failed, match[1])
	}
	if ranAll := strings.Contains(run.Output, "\nFAIL\n"); !ranAll || len(run.Failed) == 0 {
		run.Failed = append(run.Failed, WholePackage)
	}
	return run, err
}

// OutputOf is the part of the output that starts where a test failed, indented for an error message.
func (r TestRun) OutputOf(test string) string {
	start := strings.Index(r.Output, "--- FAIL: "+test+" ")
	if start < 0 {
		start = max(0, len(r.Output)-logTail)
	}
	return indented(r.Output[start:min(len(r.Output), start+logTail)])
}
