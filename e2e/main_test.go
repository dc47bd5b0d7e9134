//go:build unix

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/system"
)

var (
	// shared holds the binary, the link cache and workers that many tests use.
	shared, binary string
	// checkout is the project's folder, and upstreamSource that of gopher-lua v1.1.2.
	checkout, upstreamSource string
)

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		return
	}
	var err error
	if shared, err = os.MkdirTemp("", "e2e-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(shared)
	checkout, _ = filepath.Abs("..")
	binary = filepath.Join(shared, "embedbench")
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/embedbench").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	for name, value := range map[string]string{
		"EMBEDBENCH_CACHE": shared, "GITHUB_STEP_SUMMARY": "", "GOWORK": "off", "GIT_CONFIG_GLOBAL": os.DevNull,
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com", "GIT_COMMITTER_NAME": "test",
		"GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		if err := os.Setenv(name, value); err != nil {
			log.Panic(err)
		}
	}
	var download struct{ Dir string }
	listing, err := exec.Command("go", "mod", "download", "-json", upstream+"@v1.1.2").Output()
	if err := cmp.Or(err, json.Unmarshal(listing, &download), makePlantedFork(download.Dir)); err != nil {
		log.Panic(err)
	}
	upstreamSource = download.Dir
	// Many tests need these layouts and this coverage build. Running at once, each would make them itself.
	warm := strings.Fields("compare --pairs 15 --benchtime 1ms --max-time 1ms --metrics wall --filter ^userdata$ --candidate")
	_ = exec.Command(binary, append(warm, plantedFork)...).Run()
	m.Run()
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// A result is how a command ended.
type result struct {
	testing.TB
	command        string
	code           int
	stdout, stderr string
}

func (o result) String() string {
	return fmt.Sprintf("%s\nexit %d\n%.6000s\n%s", o.command, o.code, o.stdout, o.stderr)
}

// fullLength, among a command's arguments, leaves its long runs at their default length.
const fullLength = "(full length)"

// withShortLongRuns cuts long runs from up to a second to 1 ms, unless the test is about their length.
func withShortLongRuns(args []string) []string {
	if slices.Contains(args, fullLength) || slices.Contains(args, "--benchtime") ||
		len(args) == 0 || !slices.Contains([]string{"compare", "bisect", "history", "explain", "calibrate"}, args[0]) {
		return slices.DeleteFunc(args, func(arg string) bool { return arg == fullLength })
	}
	return slices.Insert(args, 1, "--benchtime=1ms")
}

// start runs a command with a temporary folder of its own, which it must leave empty.
func start(tb testing.TB, dir string, env []string, name string, args ...string) (*exec.Cmd, func() result) {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	if name == binary {
		args = withShortLongRuns(args)
	}
	cmd, temporary := exec.Command(name, args...), tb.TempDir()
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = slices.Concat(cmd.Environ(), []string{"TMPDIR=" + temporary}, env)
	check(tb, cmd.Start())
	return cmd, func() result {
		tb.Helper()
		_ = cmd.Wait()
		o := result{tb, cmd.String(), cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
		if left, _ := os.ReadDir(temporary); len(left) > 0 && name == binary {
			tb.Errorf("left %v behind: %s", left, o)
		}
		return o
	}
}

func execute(tb testing.TB, dir string, env []string, name string, args ...string) result {
	tb.Helper()
	_, wait := start(tb, dir, env, name, args...)
	return wait()
}

// embedbench runs the binary with the words of line, and then more arguments as they are.
func embedbench(tb testing.TB, line string, more ...string) result {
	tb.Helper()
	return execute(tb, tb.TempDir(), nil, binary, append(strings.Fields(line), more...)...)
}

func (o result) exits(code int) result {
	o.Helper()
	if o.code != code {
		o.Fatalf("want exit %d: %s", code, o)
	}
	return o
}

// says looks in both streams, whatever the spaces and line breaks.
func (o result) says(parts ...string) result {
	o.Helper()
	text := strings.Join(strings.Fields(o.stdout+" "+o.stderr), " ")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			o.Errorf("want %q: %s", part, o)
		}
	}
	return o
}

func (o result) refuses(parts ...string) result {
	o.Helper()
	return o.exits(2).says(parts...)
}

func decode[T any](o result) (value T) {
	o.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil {
		o.Fatalf("%v: %s", err, o)
	}
	return value
}

type verdict struct {
	Verdict   evidence.Status
	Cells     []evidence.Cell
	Causes    []evidence.Cause
	Skipped   []evidence.Skip
	Failures  []evidence.Failure
	Unreached []evidence.ChangedFunction
	Qualified bool
	Figures   []evidence.Figure
}

// cell finds WORKLOAD:METRIC in a JSON report.
func (o result) cell(name string) evidence.Cell {
	o.Helper()
	for _, c := range decode[verdict](o).Cells {
		if c.Workload+":"+string(c.Metric) == name {
			return c
		}
	}
	o.Fatalf("no cell %s: %s", name, o)
	return evidence.Cell{}
}

func (o result) has(status evidence.Status, cells ...string) result {
	o.Helper()
	for _, name := range cells {
		if got := o.cell(name).Status; got != status {
			o.Errorf("%s is %s, want %s: %s", name, got, status, o)
		}
	}
	return o
}

// quick judges exact counts of one workload, so its verdict owes nothing to the machine's speed.
const quick = " --metrics bytes,allocs --filter ^lua_to_go$ "

// workloadsIn is how a report counts a suite and so many scripts.
func workloadsIn(suite string, scripts int) string {
	return fmt.Sprint(len(catalog.InSuite(suite))+scripts, " workloads")
}

// evidenceOf reads an evidence file that is complete.
func evidenceOf(tb testing.TB, path string) *evidence.Run {
	tb.Helper()
	run, err := evidence.Read(strings.NewReader(read(tb, path)), evidence.Decode)
	check(tb, err)
	return run
}

var buildWorkers = sync.OnceValue(func() error {
	out, err := exec.Command(binary, "build", "--candidate", "v1.1.2", "--layouts=3", "--out", filepath.Join(shared, "workers")).
		CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

// released is a file that `build` wrote for v1.1.2 and the frozen reference.
func released(tb testing.TB, name string) string {
	check(tb, buildWorkers())
	return filepath.Join(shared, "workers", name)
}

func write(tb testing.TB, path, text string) string {
	tb.Helper()
	check(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	// Some of these files are run as programs.
	check(tb, system.WithoutForks(func() error { return os.WriteFile(path, []byte(text), 0o755) }))
	return path
}

func read(tb testing.TB, path string) string {
	tb.Helper()
	text, err := os.ReadFile(path)
	check(tb, err)
	return string(text)
}

const module = "github.com/embedbench/embedbench"
