package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The planted history has a step in two workloads and a drift in a third. The fourth stays as it is.
const (
	historyCommits        = 50
	firstStep, secondStep = 12, 41
	driftFrom, driftTo    = 20, 34
	historyFilter         = "--filter=^(lua_to_go|compile_execute|api_dense|api_generic_map)$"
)

// plantHistory makes a repository in which every commit changes the engine, and returns its commits from the base on.
func (b *bench) plantHistory(c condition, dir string) (commits []string) {
	check(os.CopyFS(dir, os.DirFS(b.engine(c, 0))))
	for file, plant := range map[string][2]string{
		"vm.go":    {"gfnret := frame.Fn.GFunction(L)", "plantedSpin(callSpins)"},
		"state.go": {"return newLFunctionL(proto, ls.currentEnv(), 0), nil", "plantedSpin(loadSpins)"},
		"table.go": {"func (tb *LTable) RawSetInt(key int, value LValue) {", "if key == 1 { plantedSpin(tableSpins) }"},
	} {
		text, err := os.ReadFile(filepath.Join(dir, file))
		check(err)
		code := plant[1] + "\n" + plant[0]
		if strings.HasPrefix(plant[0], "func") {
			code = plant[0] + "\n" + plant[1]
		}
		check(os.WriteFile(filepath.Join(dir, file), []byte(strings.Replace(string(text), plant[0], code, 1)), 0o600))
	}
	git := func(args ...string) string {
		return strings.TrimSpace(string(output(dir, "git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.com"},
			args...)...)))
	}
	git("init", "--quiet")
	for i := range historyCommits + 1 {
		// The stamp keeps Go's cache from having any commit already.
		spins := fmt.Sprintf("package lua\n\nconst Stamp = \"%s %d\"\n\nconst callSpins, loadSpins, tableSpins = %d, %d, %d\n", dir, i,
			1+24*min(i/firstStep, 1), 1+20_000*min(i/secondStep, 1), 1+40*min(max(i+1-driftFrom, 0), driftTo+1-driftFrom))
		check(os.WriteFile(filepath.Join(dir, "spins.go"), []byte(spins), 0o600))
		git("add", "--all")
		git("commit", "--quiet", "--message", fmt.Sprint("Change ", i))
		commits = append(commits, git("rev-parse", "HEAD"))
	}
	return commits
}

// histories runs history on the planted one under each condition, and then again on its results.
func (b *bench) histories() {
	printHeader("| History | Time | Again | Found |")
	for i, c := range conditions {
		dir := filepath.Join(b.dir, fmt.Sprint("history-", i))
		commits := b.plantHistory(c, dir)
		args := []string{"history", commits[0] + "..HEAD", "--repo", dir, historyFilter, fmt.Sprint("--seed=", b.firstSeed+i)}
		var first run
		c.during(b.firstSeed, func() { first = b.embedbench(args...) })
		var found []string
		for _, curve := range first.Curves {
			for _, m := range curve.Changes {
				found = append(found, fmt.Sprintf("%s:%s %s %+.0f%% at %d-%d", curve.Workload, curve.Metric, m.Kind, math.Round(100*(m.Ratio-1)),
					slices.Index(commits, m.Commits[0]), slices.Index(commits, m.Commits[len(m.Commits)-1])))
			}
		}
		log.Print(c.name, found)
		fmt.Printf("| %s | %.0f s | %.0f s | %s |\n", c.name, first.seconds, b.embedbench(args...).seconds, strings.Join(found, "; "))
	}
}
