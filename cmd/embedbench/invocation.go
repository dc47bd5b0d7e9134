package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/embedbench/embedbench/internal/experiment"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/render"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// An invocation is one run of the program.
type invocation struct {
	stdout, stderr io.Writer
	// args is the command line after normalizeArgs.
	args []string
	// shown is the document that the command printed, if any.
	shown *report.Document
	// dryRun, which only tests set, is called in place of the command's work.
	dryRun func(c *command, options string)
}

// A command is one subcommand, with the values that its flags set.
type command struct {
	*cobra.Command
	*invocation
	settings   experiment.Settings
	request    experiment.Request
	benchmarks program.Benchmarks
	// sharedBuild has the build settings of both sides.
	sharedBuild []string
	format      render.Format
	formats     []render.Format
	// given are the flags on the command line. Others may have come from the settings file.
	given []string
	// takesAccept is set if the settings file's accept entries apply.
	takesAccept bool
	// onlyFromNamedFile lists keys that mean something else to compare. They apply only from an explicit --config.
	onlyFromNamedFile []string
}

// addCommand adds a subcommand with the flags from declare, --config, and a --format that accepts the formats.
func (s *invocation) addCommand(root *cobra.Command, declare func(*command), formats []render.Format) {
	c := &command{Command: &cobra.Command{Args: noArguments}, invocation: s, format: render.Text, formats: formats}
	c.settings = experiment.Settings{Runner: runnerVersion(), Meter: progress.New(s.stderr, isTerminal(s.stderr))}
	c.settings.Limits, c.request.Seed = worker.Limits{Timeout: time.Minute, Memory: 4 << 30, Procs: 1}, 1
	declare(c)
	c.formatFlag()
	c.configFlag()
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		if takesList(flag) {
			flag.Usage += " (repeatable)"
		}
	})
	root.AddCommand(c.Command)
}

func (c *command) show(d *report.Document) error {
	c.shown = d
	return render.Write(c.stdout, d, c.format, isTerminal(c.stdout) && os.Getenv("NO_COLOR") == "")
}

// A job is the work of a command. Options are the flags that only this command has.
type job[Options, Outcome any] = func(context.Context, *experiment.Lab, experiment.Request, Options) (Outcome, error)

func withoutOptions[Outcome any](run func(context.Context, *experiment.Lab, experiment.Request) (Outcome, error)) job[struct{}, Outcome] {
	return func(ctx context.Context, lab *experiment.Lab, r experiment.Request, _ struct{}) (Outcome, error) {
		return run(ctx, lab, r)
	}
}

// runJob completes the request, runs the job in a new Lab, and prints the outcome.
func runJob[Options, Outcome any](c *command, run job[Options, Outcome], options Options, layOut func(Outcome) *report.Document) error {
	r, isSet := &c.request, c.Flags().Changed
	r.Builder, c.settings.AllCores = program.Worker{}, !isSet("procs")
	if len(c.benchmarks.Packages) > 0 {
		r.Builder = c.benchmarks
		if !isSet("candidate") && !isSet("engine") {
			r.Versions.Candidate.Engine = "" // Use the engine in the host's go.mod.
		}
	}
	for _, of := range side.Both {
		r.Versions.At(of).Build = slices.Concat(c.sharedBuild, r.Versions.Of(of).Build)
	}
	if c.dryRun != nil {
		c.dryRun(c, fmt.Sprint(options))
		return nil
	}
	lab, err := experiment.Open(c.settings)
	if err != nil {
		return err
	}
	outcome, err := run(c.Context(), lab, *r, options)
	if lab.Close(); err != nil {
		return err
	}
	return c.show(layOut(outcome))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
