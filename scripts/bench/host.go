package main

import (
	_ "embed"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/embedbench/embedbench/internal/stats"
)

// This file measures `compare --package` on a module that gets its engine through miniredis.

//go:embed miniredis_test.go.txt
var hostBenchmarks []byte

// These -bench patterns select one, three and a hundred of hostBenchmarks.
const oneBenchmark, fewBenchmarks, manyBenchmarks = "FewTotal", "Few", "Many"

func (b *bench) makeHost() {
	dir := filepath.Join(b.dir, "host")
	check(os.Mkdir(dir, 0o700))
	check(os.WriteFile(filepath.Join(dir, "host_test.go"), hostBenchmarks, 0o600))
	output(dir, "go", "mod", "init", "example.com/host")
	output(dir, "go", "get", "github.com/alicebob/miniredis/v2@v2.35.0", "github.com/yuin/gopher-lua@v1.1.2")
	output(dir, "go", "mod", "tidy")
}

func (b *bench) compareHost(c condition, pattern string, spins, seed int, flags ...string) (r run) {
	args := []string{
		"compare", "--package=.", "--host", filepath.Join(b.dir, "host"), "--bench", pattern, "--causes=false",
		"--candidate", b.engine(c, spins), "--reference", b.engine(c, 0), fmt.Sprint("--seed=", seed),
	}
	c.during(seed, func() { r = b.embedbench(append(args, flags...)...) })
	return r
}

// hostPeer is the peer on the host's benchmarks. It returns the time without linking, and the ratios.
func (b *bench) hostPeer(c condition, pattern string, benchtime time.Duration) (seconds float64, ratios []float64) {
	dir := filepath.Join(b.dir, "host")
	binaries := [2]string{b.linkTests(dir, "."), b.linkTests(dir, ".")}
	seconds, byName := b.alternate(c, dir, binaries, pattern, benchtime, peerCount)
	for _, ratio := range byName {
		ratios = append(ratios, ratio)
	}
	log.Printf("peer at %s, %s: %.1f s, RMS %s", benchtime, c.name, seconds, percent(stats.RMSError(ratios)))
	return seconds, ratios
}

// hostModule judges a few benchmarks with and without a planted 20%, and then times one and a hundred.
func (b *bench) hostModule(trials, peerRuns int) {
	b.makeHost()
	spins := spinsFor(0.20, func(spins int) float64 {
		return b.compareHost(idle, oneBenchmark, spins, b.firstSeed, "--metrics=wall", "--max-operation-wall-ratio=9").
			wallRatios()[0] - 1
	})
	calmAndBusy := []condition{idle, bursty}
	same := []*row{newRow("itself, idle"), newRow("itself, bursty load")}
	planted := []*row{newRow("20% planted, idle"), newRow("20% planted, bursty load")}
	for trial := range trials {
		seed := b.firstSeed + trial/4
		if trial%4 == 0 { // Links the seed's layouts.
			log.Printf("linking anew: %.1f s", b.compareHost(idle, oneBenchmark, 0, seed).wholeSeconds)
			b.compareHost(idle, oneBenchmark, spins, seed)
		}
		for i, c := range calmAndBusy {
			r := b.compareHost(c, fewBenchmarks, 0, seed)
			same[i].add(r, r.wallRatios())
			r = b.compareHost(c, fewBenchmarks, spins, seed)
			planted[i].add(r, r.wallRatios("BenchmarkFewTotal"))
		}
	}
	printHeader("| Three benchmarks on miniredis " + rowHeader + " RMS error | Peer's time | Peer's error | Ours of the peer's |")
	for i, c := range calmAndBusy {
		ours := stats.RMSError(same[i].ratios)
		seconds, theirs := inEqualTime(stats.Median(same[i].seconds), 3, 2*peerRuns,
			func(benchtime time.Duration) (float64, []float64) {
				return b.hostPeer(c, fewBenchmarks, benchtime)
			})
		fmt.Printf("%s %s | %.1f s | %s | 1/%.1f |\n", same[i], percent(ours), seconds, percent(theirs), theirs/ours)
		fmt.Printf("%s | | | |\n", planted[i])
		log.Printf("%s: read %s", planted[i].label, percent(stats.Median(planted[i].ratios)-1))
	}

	printHeader("| Benchmarks | Verdict | Time | With the builds | Peer's time |")
	seed := b.firstSeed + (trials-1)/4
	peerSeconds, _ := b.hostPeer(idle, oneBenchmark, time.Second)
	r := b.compareHost(idle, oneBenchmark, 0, seed)
	fmt.Printf("| 1 | %s | %.2f s | %.1f s | %.1f s |\n", r.Verdict, r.seconds, r.wholeSeconds, peerSeconds)
	r = b.compareHost(idle, manyBenchmarks, 0, seed)
	fmt.Printf("| 100 | %s | %.1f s | %.1f s | at least %d s |\n", r.Verdict, r.seconds, r.wholeSeconds, 100*2*peerCount)
}
