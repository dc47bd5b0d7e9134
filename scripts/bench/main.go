// Command bench measures embedbench beside `go test -bench` with benchstat, on a calm
// machine and on three kinds of noisy one. Run it through scripts/bench.sh.
// It prints Markdown tables, and logs each run to standard error.
package main

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A bench holds what all the measurements share.
type bench struct {
	// dir has the binaries, the planted engines and the link cache.
	dir string
	// firstSeed is the --seed of each row's first run.
	firstSeed int
	// peerLinks counts the peer's binaries, so that each gets a layout of its own.
	peerLinks int
	// lastLinked is the comparison of a fork whose layouts were cached last.
	lastLinked string
	// idleSeconds is the median time of an idle run, once that part has run.
	idleSeconds float64
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// output runs a command that must succeed.
func output(dir, name string, args ...string) []byte {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	check(err)
	return out
}

func main() {
	parts := flag.String("parts", "itself,planted,qualify,explain,host,shapes,everything,mutants,forks,history,peer",
		"which measurements to make")
	runs := flag.Int("runs", 25, "runs of an engine against itself under each condition")
	trials := flag.Int("trials", 20, "runs with each planted slowdown, of idle qualify, of explain, of everything, and of each row of host")
	peerRuns := flag.Int("peer-runs", 5, "runs of the peer at equal time under each condition")
	mutants := flag.Int("mutants", 50, "functions to slow down, one at a time")
	exact := flag.Bool("exact", false, "have mutants spare cheap functions the cost of reading the clock")
	shapes := flag.String("shapes", "", "measure only the shapes that match this regular expression")
	shapePeerRuns := flag.Int("shape-peer-runs", peerCount, "the peer's runs of each side of each shape; its time is scaled to ten")
	forks := flag.String("forks", "", "judge only the forks that match this regular expression")
	forkRuns := flag.Int("fork-runs", 5, "runs of each fork under each condition")
	forkDir := flag.String("fork-dir", "", "read the forks' txtar files from this `folder` instead")
	keepForks := flag.String("keep-forks", "", "write each fork's engine to `folder`/NAME, and run nothing")
	under := flag.String("conditions", "",
		"measure shapes and forks only under the conditions that match this regular expression")
	seed := flag.Int("seed", 1, "the first seed")
	flag.Parse()
	chosen := slices.DeleteFunc(slices.Clone(conditions), func(c condition) bool {
		return !regexp.MustCompile(*under).MatchString(c.name)
	})
	if len(chosen) == 0 || *forkRuns < 1 {
		log.Panic("-conditions must match a condition, and -fork-runs must be at least 1")
	}

	dir, err := os.MkdirTemp("", "bench-")
	check(err)
	defer os.RemoveAll(dir)
	b := &bench{dir: dir, firstSeed: *seed}
	if *keepForks != "" {
		b.keepForks(readForks(*forkDir, *forks), *keepForks)
		return
	}
	check(os.Setenv("EMBEDBENCH_CACHE", dir))
	output(".", "go", "build", "-o", dir+string(filepath.Separator), "./cmd/embedbench", "golang.org/x/perf/cmd/benchstat")

	measurements := map[string]func(){
		"itself":     func() { b.againstItself(*runs, *peerRuns) },
		"planted":    func() { b.plantedSlowdowns(*trials) },
		"qualify":    func() { b.qualifications(*trials) },
		"explain":    func() { b.explanations(*trials) },
		"host":       func() { b.hostModule(*trials, *peerRuns) },
		"shapes":     func() { b.shapes(*shapes, chosen, *shapePeerRuns) },
		"everything": func() { b.everything(*trials) },
		"mutants":    func() { b.mutants(*mutants, *exact) },
		"forks":      func() { b.forks(readForks(*forkDir, *forks), chosen, *forkRuns) },
		"history":    b.histories,
		"peer":       b.defaultPeer,
	}
	for part := range strings.SplitSeq(*parts, ",") {
		if measurements[part] == nil {
			log.Panicf("-parts has no %q; see -help", part)
		}
		measurements[part]()
	}
}
