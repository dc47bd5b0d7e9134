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
		if !strings.HasPrefix(w.Name, "retained") {
			timing = append(timing, w.Name)
		}
	}
	return all, timing
}

// linkPeer builds the worker's Go benchmarks with a new layout.
func (b *bench) linkPeer(c condition) string {
	b.peerLinks++
	binary, goMod := filepath.Join(b.dir, fmt.Sprint("peer", b.peerLinks%2)), filepath.Join(b.dir, "peer.mod")
	text, err := os.ReadFile("stock.mod")
	check(err)
	check(os.WriteFile(goMod, fmt.Appendf(text, "replace github.com/yuin/gopher-lua => %q\n", b.engine(c, 0)), 0o600))
	output("embedworkload", "go", "test", "-c", "-trimpath", "-mod=mod", "-modfile="+goMod,
		fmt.Sprint("-ldflags=-randlayout=", b.peerLinks), "-o", binary, "./workloads")
	return binary
}

// peer alternates two layouts of the core suite's benchmarks, and runs benchstat. It
// returns the time without linking, and the ratios of medians that benchstat shows.
func (b *bench) peer(c condition, benchtime time.Duration) (seconds float64, ratios []float64) {
	binaries := [2]string{b.linkPeer(c), b.linkPeer(c)}
	all, timing := b.coreWorkloads()
	args := []string{"-test.run=^$", "-test.bench=/^(" + strings.Join(all, "|") + ")$", fmt.Sprint("-test.benchtime=", benchtime)}
	var results [2][]byte
	c.during(b.peerLinks, func() {
		start := time.Now()
		for range peerCount {
			for i, binary := range binaries {
				results[i] = append(results[i], output("embedworkload/workloads", binary, args...)...)
			}
		}
		for i, binary := range binaries {
			check(os.WriteFile(binary+".txt", results[i], 0o600))
		}
		output(".", filepath.Join(b.dir, "benchstat"), binaries[0]+".txt", binaries[1]+".txt")
		seconds = time.Since(start).Seconds()
	})

	before, after := timesOf(results[0]), timesOf(results[1])
	for _, name := range timing {
		if c.judged() == nil || slices.Contains(c.judged(), name) {
			ratios = append(ratios, stats.Median(after[name])/stats.Median(before[name]))
		}
	}
	log.Printf("peer at %s, %s: %.1f s, RMS %s", benchtime, c.name, seconds, percent(stats.RMSError(ratios)))
	return seconds, ratios
}

func timesOf(results []byte) map[string][]float64 {
	times := map[string][]float64{}
	for reader := benchfmt.NewReader(bytes.NewReader(results), ""); reader.Scan(); {
		if line, ok := reader.Result().(*benchfmt.Result); ok {
			_, parts := line.Name.Parts()
			name := strings.TrimPrefix(string(parts[0]), "/")
			seconds, _ := line.Value("sec/op")
			times[name] = append(times[name], seconds)
		}
	}
	return times
}

// peerInEqualTime gives the peer the wall time that embedbench took, and returns its median time and its error.
func (b *bench) peerInEqualTime(c condition, ourSeconds float64, runs int) (seconds, rmsError float64) {
	// A benchmark takes about twice its benchtime; each run corrects the next.
	all, _ := b.coreWorkloads()
	benchtime := ourSeconds / float64(2*peerCount*len(all)) / 2
	var times, ratios []float64
	for range runs {
		took, more := b.peer(c, time.Duration(benchtime*float64(time.Second)))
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
