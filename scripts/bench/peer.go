package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/stats"
)

const peerCount = 10

// peer alternates two layouts of the worker's benchmarks, and runs benchstat. It
// returns the time without linking, and the ratios of medians that benchstat shows.
func (b *bench) peer(benchtime time.Duration) (took time.Duration, ratios []float64) {
	var binaries, files [2]string
	for i := range binaries {
		b.seeds++
		binaries[i], files[i] = filepath.Join(b.dir, fmt.Sprint("peer", i)), filepath.Join(b.dir, fmt.Sprint("results", i))
		output("embedworkload", "go", "test", "-c", "-trimpath", fmt.Sprint("-ldflags=-randlayout=", b.seeds), "-o", binaries[i])
	}
	pattern := "/^(" + strings.Join(catalog.Names(catalog.InSuite(catalog.Core)), "|") + ")$"
	var results [2][]byte
	start := time.Now()
	for range peerCount {
		for i, binary := range binaries {
			results[i] = append(results[i], output("embedworkload", binary, "-test.run=^$", "-test.bench="+pattern, fmt.Sprint("-test.benchtime=", benchtime))...)
		}
	}
	for i, file := range files {
		check(os.WriteFile(file, results[i], 0o600))
	}
	output(".", filepath.Join(b.dir, "benchstat"), files[:]...)
	took = time.Since(start)

	before, after := timesOf(results[0]), timesOf(results[1])
	for _, name := range timingWorkloads() {
		ratios = append(ratios, stats.Median(after[name])/stats.Median(before[name]))
	}
	log.Printf("peer at %s: %.1f s, RMS %.2f%%", benchtime, took.Seconds(), 100*stats.RMSError(ratios))
	return took, ratios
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

// peerAgainst gives the peer the wall time that embedbench took, and compares their errors.
func (b *bench) peerAgainst(label string, ourSeconds float64, ourRatios []float64, runs int) {
	// A benchmark takes about twice its benchtime; each run corrects the next.
	benchtime := ourSeconds / float64(2*peerCount*len(catalog.InSuite(catalog.Core))) / 2
	var seconds, ratios []float64
	for range runs {
		took, more := b.peer(time.Duration(benchtime * float64(time.Second)))
		seconds, ratios = append(seconds, took.Seconds()), append(ratios, more...)
		benchtime *= ourSeconds / took.Seconds()
	}
	theirs := stats.RMSError(ratios)
	fmt.Printf("Peer in equal time, %s: %d runs of %.1f s, RMS error %.2f%%; embedbench has 1/%.1f of that\n",
		label, runs, stats.Median(seconds), 100*theirs, theirs/stats.RMSError(ourRatios))
}
