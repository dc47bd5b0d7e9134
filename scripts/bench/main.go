// Command bench measures embedbench beside `go test -bench` with benchstat. Run it
// from the repository's root, through scripts/bench.sh.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/stats"
)

type bench struct {
	dir   string
	seeds int
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func output(dir, name string, args ...string) []byte {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	check(err)
	return out
}

func main() {
	runs := flag.Int("runs", 20, "runs of embedbench in each setting")
	peerRuns := flag.Int("peer-runs", 5, "runs of the peer at equal time, idle and loaded")
	full := flag.Bool("full-peer", true, "also time the peer once at its default benchtime")
	flag.Parse()
	dir, err := os.MkdirTemp("", "bench-")
	check(err)
	defer os.RemoveAll(dir)
	check(os.Setenv("EMBEDBENCH_CACHE", dir))
	b := &bench{dir: dir}
	output(".", "go", "build", "-o", dir+string(filepath.Separator), "./cmd/embedbench", "golang.org/x/perf/cmd/benchstat")
	b.compare(0, "--metrics=bytes", "--filter=userdata") // Compiles the engine.

	// A seed's first run links its layouts, and its others find them in the cache.
	var linking, warm, loaded, over, under series
	timing := timingWorkloads()
	for run := range *runs {
		seed, slowed := run+1, timing[run%len(timing)]
		linking.add("idle, linking", b.compare(seed))
		if run < *peerRuns {
			warm.add("idle", b.compare(seed))
		}
		over.add("15% in "+slowed, b.compare(seed, "--extra-work="+slowed+"=0.15"))
		under.add("5% in "+slowed, b.compare(seed, "--extra-work="+slowed+"=0.05"))
		underLoad(uint64(seed), func() { loaded.add("loaded", b.compare(seed)) })
	}
	fmt.Println("| Run | Runs | Pass | Regression | Inconclusive | Median time | RMS error | Leak alarms |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	warm.print("Itself, idle", true)
	linking.print("Itself, idle, every layout linked anew", true)
	loaded.print("Itself, loaded", true)
	over.print("15% extra work in one workload", false)
	under.print("5% extra work in one workload", false)
	fmt.Printf("\nThe runner's own cost: %.1f%% of the CPU time, at most %.0f MiB\n\n", 100*stats.Median(warm.runnerShares), warm.runnerPeak/(1<<20))

	b.peerAgainst("idle", warm.median(), linking.ratios, *peerRuns)
	underLoad(0, func() { b.peerAgainst("loaded", loaded.median(), loaded.ratios, *peerRuns) })
	if *full {
		took, ratios := b.peer(time.Second)
		fmt.Printf("Peer at its default benchtime: %.0f s, RMS error %.2f%%; that is %.1f times embedbench's time, %.1f with linking\n",
			took.Seconds(), 100*stats.RMSError(ratios), took.Seconds()/warm.median(), took.Seconds()/linking.median())
	}
}

func timingWorkloads() (names []string) {
	for _, w := range catalog.InSuite(catalog.Core) {
		if !w.IsRetained() {
			names = append(names, w.Name)
		}
	}
	return names
}

// A series is all of embedbench's runs in one setting.
type series struct {
	verdicts                      map[evidence.Status]int
	seconds, ratios, runnerShares []float64
	runnerPeak                    float64
	leakAlarms                    int
}

func (s *series) add(label string, r comparison) {
	if s.verdicts == nil {
		s.verdicts = map[evidence.Status]int{}
	}
	s.verdicts[r.Verdict]++
	s.seconds, s.runnerShares, s.runnerPeak = append(s.seconds, r.took.Seconds()), append(s.runnerShares, r.runnerShare), max(s.runnerPeak, r.runnerPeak)
	before := len(s.ratios)
	for _, c := range r.Cells {
		if c.Metric.IsLeak() && c.Status != evidence.Pass {
			s.leakAlarms++
		}
		if c.Metric == catalog.Wall { // The one time that the peer measures too.
			s.ratios = append(s.ratios, *c.Ratio)
		}
	}
	log.Printf("%s: %s in %.1f s, RMS %.2f%%", label, r.Verdict, r.took.Seconds(), 100*stats.RMSError(s.ratios[before:]))
}

func (s *series) median() float64 { return stats.Median(s.seconds) }

func (s *series) print(label string, truthIsOne bool) {
	rms := ""
	if truthIsOne {
		rms = fmt.Sprintf("%.2f%%", 100*stats.RMSError(s.ratios))
	}
	fmt.Printf("| %s | %d | %d | %d | %d | %.1f s | %s | %d |\n", label, len(s.seconds),
		s.verdicts[evidence.Pass], s.verdicts[evidence.Regression], s.verdicts[evidence.Inconclusive], s.median(), rms, s.leakAlarms)
}
