//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/synthetic"
	"github.com/embedbench/embedbench/internal/system"
)

// BenchmarkReport reads a qualification of ten times the usual 15 runs.
func BenchmarkReport(b *testing.B) {
	run, random := synthetic.New(evidence.Fixed, catalog.InSuite(catalog.Core)...), rand.New(rand.NewPCG(1, 1))
	run.Pairs = 150
	run.Edit = func(s *evidence.Sample) { s.WallNS += random.Int64N(9999) }
	path := write(b, filepath.Join(b.TempDir(), "evidence.jsonl"), string(run.Text(b)))
	for b.Loop() {
		cmd, wait := start(b, "", nil, binary, "report", path)
		wait().exits(0)
		// On Linux this is at least the size of the benchmark itself, from which the command was forked.
		b.ReportMetric(float64(system.PeakMemory(cmd.ProcessState))/(1<<20), "peak-MiB")
	}
}

// uncached gives a fork content that no cache has seen.
func (f fork) uncached() fork {
	return f.add("nonce.go", fmt.Sprintf("package lua\n\nconst Nonce = %d.%d\n", os.Getpid(), rand.Int64()))
}

func BenchmarkExplain(b *testing.B) {
	for b.Loop() {
		embedbench(b, "explain lua_to_go --candidate", newFork(b).uncached().inCallbacks("plantedSpin(40)").dir).exits(0).
			says("cpu in lua.plantedSpin")
	}
}

func BenchmarkBisect(b *testing.B) {
	f := newFork(b).uncached()
	commits := f.history(16, 21, func(f fork) fork { return f.inCallbacks("plantedSpin(60)") })
	for b.Loop() {
		embedbench(b, "bisect lua_to_go --repo", f.dir, "--good", commits[0]).exits(1).says("FIRST BAD COMMIT " + commits[21])
	}
}

// history makes 32 commits after a good one. Each changes the engine, the one at
// broken does not build, and plant is applied from the one at guilty.
func (f fork) history(broken, guilty int, plant func(fork) fork) (commits []string) {
	for i := range 33 {
		f.add("revision.go", fmt.Sprintf("package lua\n\nconst Revision = %d\n", i))
		switch i {
		case broken:
			f.add("revision.go", "package lua\n\nconst Revision = missing\n")
		case guilty:
			plant(f)
		}
		commits = append(commits, f.commit(fmt.Sprint("change ", i)))
	}
	return commits
}
