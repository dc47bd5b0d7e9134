package main

import (
	"fmt"
	"log"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/stats"
)

// judged are the workloads whose error counts under a condition. Nil is all.
func (c condition) judged() []string {
	if c.changingSpeed {
		return reachedByPlants
	}
	return nil
}

// link fills the link cache for a seed, so that the next run's time is without linking.
func (b *bench) link(c condition, spins, seed int) {
	calm := condition{changingSpeed: c.changingSpeed}
	b.compare(calm, spins, seed, "--filter=^state_minimal$", "--leaks=false")
}

// againstItself compares an engine with itself under each condition, and gives the peer as much time.
func (b *bench) againstItself(runs, peerRuns int) {
	b.compare(idle, 0, 0, "--metrics=bytes", "--filter=userdata") // Compiles the engine.
	linking, rows := newRow("idle, every layout linked anew"), make([]*row, len(conditions))
	for i, c := range conditions {
		rows[i] = newRow(c.name)
	}
	for seed := b.firstSeed; seed < b.firstSeed+runs; seed++ {
		if len(linking.seconds) < peerRuns {
			r := b.compare(idle, 0, seed)
			linking.add(r, r.wallRatios())
		} else {
			b.link(idle, 0, seed)
		}
		for i, c := range conditions {
			if c.changingSpeed {
				b.link(c, 0, seed)
			}
			r := b.compare(c, 0, seed)
			rows[i].add(r, r.wallRatios(c.judged()...))
		}
	}
	b.idleSeconds = stats.Median(rows[0].seconds)
	all, _ := b.coreWorkloads()

	printHeader("| An engine against itself " + rowHeader + " RMS error | Peer's time | Peer's error | Ours of the peer's |")
	for i, c := range conditions {
		ours := stats.RMSError(rows[i].ratios)
		seconds, theirs := inEqualTime(stats.Median(rows[i].seconds), len(all), peerRuns,
			func(benchtime time.Duration) (float64, []float64) {
				return b.peer(c, benchtime)
			})
		fmt.Printf("%s %s | %.1f s | %s | 1/%.1f |\n", rows[i], percent(ours), seconds, percent(theirs), theirs/ours)
	}
	fmt.Printf("%s %s | | | |\n", linking, percent(stats.RMSError(linking.ratios)))
}

const plantedWorkload = "lua_to_go"

// slowdown is the share by which so many planted spins slow plantedWorkload.
func (b *bench) slowdown(c condition, spins int, flags ...string) float64 {
	ungated := []string{"--filter=^" + plantedWorkload + "$", "--metrics=wall", "--max-operation-wall-ratio=9"}
	return b.compare(c, spins, 0, append(ungated, flags...)...).wallRatios()[0] - 1
}

// coreSpins are the planted spins that slow plantedWorkload by about a share. No workload is slowed by more.
func (b *bench) coreSpins(c condition, share float64) int {
	return spinsFor(share, func(spins int) float64 { return b.slowdown(c, spins) })
}

// spinsFor finds, by false position, the spins whose slowdown is about a share.
func spinsFor(share float64, slowdown func(spins int) float64) int {
	const nearEnough = 0.005
	type reading struct {
		spins int
		miss  float64
	}
	read := func(spins int) reading {
		got := slowdown(spins)
		log.Printf("%d spins read %s", spins, percent(got))
		return reading{spins, got - share}
	}
	under, over := reading{0, -share}, read(48)
	for over.miss < 0 {
		under, over = over, read(2*over.spins)
	}
	for over.spins-under.spins > 1 && min(over.miss, -under.miss) > nearEnough {
		spins := under.spins + int(math.Round(float64(over.spins-under.spins)*under.miss/(under.miss-over.miss)))
		if next := read(min(max(spins, under.spins+1), over.spins-1)); next.miss < 0 {
			under = next
		} else {
			over = next
		}
	}
	if over.miss < -under.miss {
		return over.spins
	}
	return under.spins
}

// plantedSlowdowns runs the core suite on slowed engines, under each condition in turn.
func (b *bench) plantedSlowdowns(trials int) {
	printHeader("| Planted in the engine " + rowHeader + " True size | Mean reading | RMS miss |")
	for _, share := range []float64{0.15, 0.05} {
		plain, withChangingSpeed := b.coreSpins(idle, share), b.coreSpins(changing, share)
		truth := b.slowdown(idle, plain, "--back-to-back", "--pairs=300") // Many whole samples, without turns.
		all := newRow(fmt.Sprintf("%.0f%%", 100*share))
		var readings []float64
		for trial := range trials {
			c, spins, seed := conditions[trial%len(conditions)], plain, b.firstSeed+trial/len(conditions)
			if c.changingSpeed {
				spins = withChangingSpeed
			}
			if c.busy == nil {
				b.link(c, spins, seed)
			}
			r := b.compare(c, spins, seed)
			reading := r.wallRatios(plantedWorkload)
			all.add(r, reading)
			if !c.changingSpeed { // There the plant is another one, and whole samples cannot tell its size.
				readings = append(readings, reading[0]-truth)
			}
		}
		mean := stats.Describe(readings, 1).Mean - 1 + truth
		fmt.Printf("%s %s | %s | %s |\n", all, percent(truth), percent(mean), percent(stats.RMSError(readings)))
	}
}

// qualifications makes default qualifications of v1.1.2: so many idle, and half as many under bursty load.
func (b *bench) qualifications(trials int) {
	workers := filepath.Join(b.dir, "workers")
	output(".", filepath.Join(b.dir, "embedbench"), "build", "--candidate=v1.1.2", "--out", workers)
	printHeader("| `qualify` of v1.1.2 " + rowHeader)
	for i, c := range []condition{idle, bursty} {
		w := newRow(c.name)
		for seed := b.firstSeed; seed < b.firstSeed+max(1, trials/(i+1)); seed++ {
			c.during(seed, func() {
				r := b.embedbench("qualify", "--manifest", filepath.Join(workers, "manifest.json"), fmt.Sprint("--seed=", seed))
				w.add(r, r.wallRatios())
			})
		}
		fmt.Println(w)
	}
}

// explanations counts how often explain is right, under each condition in turn.
func (b *bench) explanations(trials int) {
	explain := func(c condition, workload string, spins, seed int, flags ...string) (r run) {
		args := []string{"explain", workload, "--candidate", b.engine(c, spins), "--reference", b.engine(c, 0),
			fmt.Sprint("--seed=", seed)}
		c.during(seed, func() { r = b.embedbench(append(args, flags...)...) })
		log.Printf("explain %s, %d spins, %s: %.1f s, %v", workload, spins, c.name, r.seconds, r.Causes)
		return r
	}
	spins := map[bool]int{false: b.coreSpins(idle, 0.10), true: b.coreSpins(changing, 0.10)}
	silent, found := 0, 0
	for trial := range trials {
		c, seed := conditions[trial%len(conditions)], b.firstSeed+trial
		workload := []string{"string_build", plantedWorkload, "compile_execute"}[trial%3]
		if len(explain(c, workload, 0, seed, "--cpu-time=300ms").Causes) == 0 {
			silent++
		}
		causes := explain(c, plantedWorkload, spins[c.changingSpeed], seed).Causes
		if len(causes) > 0 && strings.HasSuffix(causes[0].Function, "plantedSpin") {
			found++
		}
	}
	printHeader("| `explain` | Runs | Right |")
	fmt.Printf("| An engine against itself names no cause | %d | %d |\n", trials, silent)
	fmt.Printf("| A planted 10%% function comes first | %d | %d |\n", trials, found)
}
