package main

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/embedbench/embedbench/internal/stats"
)

//go:embed forks/*.txtar
var embeddedForks embed.FS

// A fork is a change to v1.1.2, read from NAME.txtar. The archive's comment starts with "harmful:" or "sound:".
// A file named "edit PATH" is an edit: its first line must occur once in PATH, and the other lines replace it.
// Any other file is added to the engine.
type fork struct {
	name    string
	harmful bool
	files   []txtar.File
}

// readForks reads the forks whose names match a pattern, from a folder or, if that is "", from the embedded files.
func readForks(dir, pattern string) (forks []fork) {
	folder, err := fs.Sub(embeddedForks, "forks")
	check(err)
	if dir != "" {
		folder = os.DirFS(dir)
	}
	paths, err := fs.Glob(folder, "*.txtar")
	check(err)
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".txtar")
		if !regexp.MustCompile(pattern).MatchString(name) {
			continue
		}
		text, err := fs.ReadFile(folder, path)
		check(err)
		archive := txtar.Parse(text)
		kind, _, _ := strings.Cut(string(archive.Comment), ":")
		if kind != "harmful" && kind != "sound" {
			log.Panicf(`%s must start with "harmful:" or "sound:"`, path)
		}
		forks = append(forks, fork{name, kind == "harmful", archive.Files})
	}
	if len(forks) == 0 {
		log.Panicf("no fork matches -forks=%q with -fork-dir=%q", pattern, dir)
	}
	return forks
}

// plant applies the fork to the engine in a folder.
func (f fork) plant(dir string) {
	engine, err := os.OpenRoot(dir)
	check(err)
	defer engine.Close()
	for _, file := range f.files {
		path, isEdit := strings.CutPrefix(file.Name, "edit ")
		text := string(file.Data)
		if isEdit {
			old, err := engine.ReadFile(path)
			check(err)
			anchor, replacement, _ := strings.Cut(text, "\n")
			if n := strings.Count(string(old), anchor); n != 1 {
				log.Panicf("%s: %s has %q %d times, not once", f.name, path, anchor, n)
			}
			text = strings.Replace(string(old), anchor, strings.TrimSuffix(replacement, "\n"), 1)
		}
		check(engine.MkdirAll(filepath.Dir(path), 0o700))
		check(engine.WriteFile(path, []byte(text), 0o600))
	}
}

// judgedRightly reports whether a run passed a sound fork, or failed a harmful one.
// An error counts only if a workload failed, so a fork that does not build is never judged rightly.
func (f fork) judgedRightly(r run) bool {
	if !f.harmful {
		return r.Verdict == "pass"
	}
	return r.Verdict == "regression" || r.Verdict == "error" && len(r.Failures) > 0
}

// keepForks writes each fork's engine to dir/NAME.
func (b *bench) keepForks(forks []fork, dir string) {
	for _, f := range forks {
		b.copyEngine(filepath.Join(dir, f.name))
		f.plant(filepath.Join(dir, f.name))
	}
}

// compareFork runs the default compare of a fork against v1.1.2. Its time is without linking.
func (b *bench) compareFork(c condition, f fork, seed int) (r run) {
	reference := b.engine(c, 0)
	candidate := reference + "-fork-" + f.name
	if _, err := os.Stat(candidate); err != nil {
		check(os.CopyFS(candidate, os.DirFS(reference)))
		f.plant(candidate)
	}
	args := []string{"compare", "--candidate", candidate, "--reference", reference, fmt.Sprint("--seed=", seed)}
	if linked := fmt.Sprint(args); b.lastLinked != linked {
		b.tryEmbedbench(append(args, "--filter=^state_minimal$", "--benchtime=1ms", "--max-time=1ms", "--leaks=false", "--causes=false")...)
		b.lastLinked = linked
	}
	c.during(seed, func() { r = b.tryEmbedbench(args...) })
	log.Printf("%s, %s, seed %d: %s in %.1f s, parallel RMS %s, right: %t %s", f.name, c.name, seed, cmp.Or(r.Verdict, "no report"),
		r.seconds, percent(stats.RMSError(r.parallelRatios())), f.judgedRightly(r), strings.Join(r.failing(), ", "))
	for _, failure := range r.Failures {
		log.Printf("%s: %.200q", failure.Workload, failure.Error)
	}
	if r.broken() && len(r.Failures) == 0 {
		log.Printf("%s", r.progress)
	}
	return r
}

// parallelRatios lists the wall ratios of the parallel workloads.
func (r run) parallelRatios() (ratios []float64) {
	for _, c := range r.Cells {
		if c.Metric == "wall" && strings.HasPrefix(c.Workload, "parallel_") {
			ratios = append(ratios, c.Ratio)
		}
	}
	return ratios
}

// failing names the workloads that failed, then the cells that regressed, then the inconclusive ones.
func (r run) failing() (names []string) {
	for _, failure := range r.Failures {
		names = append(names, failure.Workload+" failed")
	}
	for _, status := range []string{"regression", "inconclusive"} {
		for _, c := range r.Cells {
			if c.Status == status {
				names = append(names, fmt.Sprintf("%s:%s %s", c.Workload, c.Metric, status))
			}
		}
	}
	return names
}

// forks judges each fork so many times under each condition. It goes through them all for one seed before the next, which
// keeps their links in the cache. To spread the hours over several runs, give each its own -seed.
func (b *bench) forks(forks []fork, under []condition, runs int) {
	type trial struct{ fork, condition string }
	results := map[trial][]run{}
	for seed := b.firstSeed; seed < b.firstSeed+runs; seed++ {
		for _, f := range forks {
			for _, c := range under {
				at := trial{f.name, c.name}
				results[at] = append(results[at], b.compareFork(c, f, seed))
			}
		}
	}

	const failingShown = 4
	header := "| Fork | Kind |"
	for _, c := range under {
		header += " Right, " + c.name + " |"
	}
	printHeader(header + " Median time | First failing |")
	for _, f := range forks {
		line := fmt.Sprintf("| %s | %s |", f.name, map[bool]string{true: "harmful", false: "sound"}[f.harmful])
		var seconds []float64
		var failing []string
		for _, c := range under {
			right := 0
			for _, r := range results[trial{f.name, c.name}] {
				if f.judgedRightly(r) {
					right++
				}
				seconds = append(seconds, r.seconds)
				for _, name := range r.failing() {
					if len(failing) < failingShown && !slices.Contains(failing, name) {
						failing = append(failing, name)
					}
				}
			}
			line += fmt.Sprintf(" %d of %d |", right, runs)
		}
		fmt.Printf("%s %.1f s | %s |\n", line, stats.Median(seconds), strings.Join(failing, ", "))
	}
}
