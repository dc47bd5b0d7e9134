//go:build unix

package e2e

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/system"
)

// BenchmarkReport reads a qualification of ten times the usual 15 runs.
func BenchmarkReport(b *testing.B) {
	run, random := synthetic.New(evidence.Fixed, catalog.InSuite(catalog.Core)...), rand.New(rand.NewPCG(1, 1))
	run.Pairs = 150
	for i := range run.Policy.Workloads {
		run.Policy.Workloads[i].Units = run.Policy.Workloads[i].Entry().Units
	}
	run.Edit = func(s *evidence.Sample) {
		w := synthetic.Named(s.Workload)
		s.Units, s.Checksum, s.WallNS = w.Entry().Units, w.Checksum(w.Entry().Units), s.WallNS+random.Int64N(9999)
	}
	path := write(b, filepath.Join(b.TempDir(), "evidence.jsonl"), string(run.Text(b)))
	for b.Loop() {
		cmd, wait := start(b, "", nil, binary, "report", path)
		wait().exits(0)
		// On Linux this is at least the size of the benchmark itself, from which the command was forked.
		b.ReportMetric(float64(system.PeakMemory(cmd.ProcessState))/(1<<20), "peak-MiB")
	}
}

// BenchmarkQualify counts the verdicts of default qualifications of v1.1.2, with seeds from 1.
func BenchmarkQualify(b *testing.B) {
	manifest, seed := released(b, "manifest.json"), 0
	verdicts, slowest := map[evidence.Status]float64{}, time.Duration(0)
	var ratios []float64
	for b.Loop() {
		seed++
		started := time.Now()
		result := decode[verdict](embedbench(b, "qualify --format json --manifest", manifest, "--seed", strconv.Itoa(seed)).exits(0, 1, 3))
		verdicts[result.Verdict]++
		slowest = max(slowest, time.Since(started))
		var unmet []string
		for _, c := range result.Cells {
			if c.Metric.IsTime() {
				ratios = append(ratios, *c.Ratio)
			}
			if c.Status != evidence.Pass {
				unmet = append(unmet, c.Workload+":"+string(c.Metric))
			}
		}
		log.Printf("seed %d: %s in %.0f s %s", seed, result.Verdict, time.Since(started).Seconds(), unmet)
	}
	for _, status := range []evidence.Status{evidence.Pass, evidence.Regression, evidence.Inconclusive} {
		b.ReportMetric(verdicts[status], string(status))
	}
	b.ReportMetric(slowest.Seconds(), "slowest-s")
	b.ReportMetric(slices.Max(ratios), "highest-time-ratio")
}

// uncached gives a fork content that no cache has seen.
func (f fork) uncached() fork {
	return f.add("nonce.go", fmt.Sprintf("package lua\n\nconst Nonce = %d.%d\n", os.Getpid(), rand.Int64()))
}

func BenchmarkExplain(b *testing.B) {
	for b.Loop() {
		embedbench(b, "explain lua_to_go --candidate", newFork(b).uncached().inCallbacks("plantedSpin(40)").dir).exits(0).says("cpu in lua.plantedSpin")
	}
}

func BenchmarkBisect(b *testing.B) {
	f, commits := history(b, 16, 21, func(f fork) fork { return f.inCallbacks("plantedSpin(60)") })
	for b.Loop() {
		embedbench(b, "bisect lua_to_go --repo", f.dir, "--good", commits[0]).exits(1).says("FIRST BAD COMMIT " + commits[21])
	}
}
