package main

import (
	_ "embed"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/stats"
)

// This file sets `compare --package` beside `go test -bench` at its defaults, on benchmarks of many shapes.

//go:embed shapes_test.go.txt
var shapeBenchmarks []byte

// clearlyWorse is the peer's ratio from which nothing may pass.
const clearlyWorse = 1.25

// engineShape is worse by its engine, which stalls once in 2^20 calls to Go and runs a ticker.
const engineShape = "Engine"

const ageingEngine = `package lua

import "time"

var plantedCalls int

func plantedAgeing() {
	if plantedCalls++; plantedCalls%(1<<20) == 0 {
		plantedSpin(100_000_000)
	}
}

func init() {
	go func() {
		for range time.Tick(150 * time.Millisecond) {
			plantedSpin(30_000_000)
		}
	}()
}
`

// makeShapes writes the module, and lists the shapes that match a pattern.
func (b *bench) makeShapes(pattern string) (dir string, names []string) {
	dir = filepath.Join(b.dir, "shapes")
	check(os.Mkdir(dir, 0o700))
	for name, text := range map[string]string{
		"shapes_test.go": string(shapeBenchmarks),
		"sound.go":       "//go:build !worse\n\npackage shapes\n\nconst worse = false\n",
		"worse.go":       "//go:build worse\n\npackage shapes\n\nconst worse = true\n",
	} {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	output(dir, "go", "mod", "init", "example.com/shapes")
	output(dir, "go", "get", "github.com/yuin/gopher-lua@v1.1.2")

	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	check(os.Setenv("SHAPES_PORT", fmt.Sprint(free.Addr().(*net.TCPAddr).Port)))
	check(free.Close())
	for _, match := range regexp.MustCompile(`(?m)^func Benchmark(\w+)`).FindAllSubmatch(shapeBenchmarks, -1) {
		if regexp.MustCompile(pattern).Match(match[1]) {
			names = append(names, string(match[1]))
		}
	}
	return dir, names
}

// A version is how one side of a shape is built.
type version struct{ engine, tags string }

func (b *bench) sound(c condition) version { return version{engine: b.engine(c, 0)} }

func (b *bench) worse(c condition, shape string) version {
	if shape != engineShape {
		return version{b.engine(c, 0), "worse"}
	}
	dir := b.engine(c, 0) + "-ageing"
	if _, err := os.Stat(dir); err != nil {
		check(os.CopyFS(dir, os.DirFS(b.engine(c, 0))))
		plantInCalls(dir, "plantedAgeing()")
		check(os.WriteFile(filepath.Join(dir, "ageing.go"), []byte(ageingEngine), 0o600))
	}
	return version{engine: dir}
}

func (b *bench) compareShape(c condition, host, shape string, candidate version, flags ...string) (r run) {
	args := []string{
		"compare", "--package=.", "--host", host, "--bench=^Benchmark" + shape + "$", "--causes=false", fmt.Sprint("--seed=", b.firstSeed),
		"--candidate", candidate.engine, "--candidate-build=tags=" + candidate.tags, "--reference", b.sound(c).engine,
	}
	c.during(b.firstSeed, func() { r = b.embedbench(append(args, flags...)...) })
	return r
}

// shapePeer is the peer's time, and its highest ratio among a shape's benchmarks.
func (b *bench) shapePeer(c condition, host, shape string, count int) (seconds, ratio float64) {
	link := func(v version) string {
		goMod := filepath.Join(b.dir, "shapes.mod")
		text, err := os.ReadFile(filepath.Join(host, "go.mod"))
		check(err)
		check(os.WriteFile(goMod, fmt.Appendf(text, "replace github.com/yuin/gopher-lua => %q\n", v.engine), 0o600))
		return b.linkTests(host, ".", "-mod=mod", "-modfile="+goMod, "-tags="+v.tags)
	}
	binaries := [2]string{link(b.sound(c)), link(b.worse(c, shape))}
	seconds, ratios := b.alternate(c, host, binaries, "^Benchmark"+shape+"$", time.Second, count)
	for _, r := range ratios {
		ratio = max(ratio, r)
	}
	return seconds, ratio
}

// shapes judges each shape's worse version, and the shape against itself. The peer gets so many runs of each side.
func (b *bench) shapes(pattern string, under []condition, peerRuns int) {
	host, names := b.makeShapes(pattern)
	var summary []string
	for _, c := range under {
		calm := condition{changingSpeed: c.changingSpeed}
		for _, v := range []version{b.sound(c), b.worse(c, ""), b.worse(c, engineShape)} {
			b.compareShape(calm, host, engineShape, v, "--benchtime=10ms", "--pairs=32", "--max-time=1ms") // Links the layouts.
		}
		printHeader("| Shape, " + c.name + " | Peer's ratio | Its time for ten runs | Worse | Wall ratio | Time | Itself | Time |")
		worse, itself, missed := newRow("worse, "+c.name), newRow("itself, "+c.name), 0
		var soonerWorse, soonerItself []float64
		for _, shape := range names {
			log.Print(shape)
			bad, same := b.compareShape(c, host, shape, b.worse(c, shape)), b.compareShape(c, host, shape, b.sound(c))
			worse.add(bad, bad.wallRatios())
			itself.add(same, same.wallRatios())
			peer := "| | "
			if peerRuns > 0 {
				seconds, ratio := b.shapePeer(c, host, shape, peerRuns)
				seconds *= peerCount / float64(peerRuns)
				soonerWorse, soonerItself = append(soonerWorse, seconds/bad.seconds), append(soonerItself, seconds/same.seconds)
				if peer = fmt.Sprintf("| %.2f | %.0f s ", ratio, seconds); ratio >= clearlyWorse && bad.Verdict == "pass" {
					missed++
				}
			}
			fmt.Printf("| %s %s| %s | %.2f | %.1f s | %s | %.1f s |\n", shape, peer, bad.Verdict, slices.Max(bad.wallRatios()), bad.seconds,
				same.Verdict, same.seconds)
		}
		summary = append(summary, fmt.Sprintf("%s %.1f | %d |", worse, stats.Median(soonerWorse), missed),
			fmt.Sprintf("%s %.1f | |", itself, stats.Median(soonerItself)))
	}
	printHeader("| Shapes " + rowHeader + " Times sooner, median | Clearly worse, and passed |")
	fmt.Println(strings.Join(summary, "\n"))
}
