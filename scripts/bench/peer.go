package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/embedbench/embedbench/internal/stats"
)

const peerCount = 10

// coreWorkloads lists the core suite, and those of its workloads that are timed.
func (b *bench) coreWorkloads() (all, timing []string) {
	var listed []struct{ Name, Kind string }
	check(json.Unmarshal(output(".", filepath.Join(b.dir, "embedbench"), "list", "--suite=core", "--format=json"), &listed))
	for _, w := range listed {
		all = append(all, w.Name)
		if w.Kind == "timing" {
			timing = append(timing, w.Name)
		}
	}
	return all, timing
}

// linkTests builds a package's tests with a new layout.
func (b *bench) linkTests(dir, pkg string, flags ...string) string {
	b.peerLinks++
	binary := filepath.Join(b.dir, fmt.Sprint("peer", b.peerLinks%2))
	output(dir, "go", slices.Concat([]string{"test", "-c", fmt.Sprint("-ldflags=-randlayout=", b.peerLinks), "-o", binary},
		flags, []string{pkg})...)
	return binary
}

// peer runs the core suite as Go benchmarks. It returns the time without linking, and the ratios of the timing workloads.
func (b *bench) peer(c condition, benchtime time.Duration) (seconds float64, ratios []float64) {
	goMod := filepath.Join(b.dir, "peer.mod")
	text, err := os.ReadFile("stock.mod")
	check(err)
	check(os.WriteFile(goMod, fmt.Appendf(text, "replace github.com/yuin/gopher-lua => %q\n", b.engine(c, 0)), 0o600))
	link := func() string {
		return b.linkTests("embedworkload", "./workloads", "-trimpath", "-mod=mod", "-modfile="+goMod)
	}
	all, timing := b.coreWorkloads()
	seconds, byName := b.alternate(c, "embedworkload/workloads", [2]string{link(), link()},
		"/^("+strings.Join(all, "|")+")$", benchtime, peerCount)
	for _, name := range timing {
		if c.judged() == nil || slices.Contains(c.judged(), name) {
			ratios = append(ratios, byName["Workload/"+name])
		}
	}
	log.Printf("peer at %s, %s: %.1f s, RMS %s", benchtime, c.name, seconds, percent(stats.RMSError(ratios)))
	return seconds, ratios
}

// alternate runs two test binaries in turn, and then benchstat.
// It returns the time, and the ratios of medians that benchstat shows.
func (b *bench) alternate(c condition, dir string, binaries [2]string, pattern string, benchtime time.Duration, count int) (
	seconds float64, ratios map[string]float64,
) {
	args := []string{"-test.run=^$", "-test.bench=" + pattern, fmt.Sprint("-test.benchtime=", benchtime)}
	var results [2][]byte
	c.during(b.peerLinks, func() {
		start := time.Now()
		for range count {
			for i, binary := range binaries {
				results[i] = append(results[i], output(dir, binary, args...)...)
			}
		}
		for i, binary := range binaries {
			check(os.WriteFile(binary+".txt", results[i], 0o600))
		}
		output(".", filepath.Join(b.dir, "benchstat"), binaries[0]+".txt", binaries[1]+".txt")
		seconds = time.Since(start).Seconds()
	})
	before, ratios := timesOf(results[0]), map[string]float64{}
	for name, after := range timesOf(results[1]) {
		ratios[name] = stats.Median(after) / stats.Median(before[name])
	}
	return seconds, ratios
}

func timesOf(results []byte) map[string][]float64 {
	times := map[string][]float64{}
	for reader := benchfmt.NewReader(bytes.NewReader(results), ""); reader.Scan(); {
		if line, ok := reader.Result().(*benchfmt.Result); ok {
			name, _, _ := strings.Cut(line.Name.String(), "-") // GOMAXPROCS follows.
			seconds, _ := line.Value("sec/op")
			times[name] = append(times[name], seconds)
		}
	}
	return times
}

// inEqualTime gives a peer with so many benchmarks the wall time that embedbench took, and returns its median time and its error.
func inEqualTime(
	ourSeconds float64, benchmarks, runs int, peer func(benchtime time.Duration) (float64, []float64),
) (seconds, rmsError float64) {
	// A benchmark takes about twice its benchtime; each run corrects the next.
	benchtime := ourSeconds / float64(2*peerCount*benchmarks) / 2
	var times, ratios []float64
	for range runs {
		took, more := peer(time.Duration(benchtime * float64(time.Second)))
		times, ratios = append(times, took), append(ratios, more...)
		benchtime *= ourSeconds / took
	}
	return stats.Median(times), stats.RMSError(ratios)
}

// defaultPeer times the peer once as people run it.
func (b *bench) defaultPeer() {
	seconds, ratios := b.peer(idle, time.Second)
	fmt.Printf("\nThe peer at its default benchtime, idle: %.0f s, RMS error %s.\n", seconds, percent(stats.RMSError(ratios)))
	if b.idleSeconds > 0 {
		fmt.Printf("That is %.1f times embedbench's time.\n", seconds/b.idleSeconds)
	}
}
