package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/plan"
	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/report"
	"github.com/embedbench/embedbench/internal/worker"
)

// An invocation is one run of the program: its streams, shared flags and outcome.
type invocation struct {
	stdout, stderr io.Writer
	format         report.Format
	settings       plan.Settings
	// args is the command line, with its flags spelt out.
	args []string
	// given are the flags on the command line. Others may have come from the settings file.
	given []string
	// selections has that of each command which takes scripts.
	selections map[*cobra.Command]*catalog.Selection
	// formats has those that each command can print.
	formats map[*cobra.Command][]report.Format
	// accepted are the settings file's accept entries, if the command takes them.
	accepted []evidence.Acceptance
	// dryRun, which only tests set, gets a command's plan in place of its being carried out.
	dryRun *json.Encoder
	// shown is the document that the command printed, if any.
	shown *report.Document
}

func newInvocation(stdout, stderr io.Writer) *invocation {
	return &invocation{
		stdout: stdout, stderr: stderr, format: report.Text,
		selections: map[*cobra.Command]*catalog.Selection{}, formats: map[*cobra.Command][]report.Format{},
		settings: plan.Settings{
			Runner: runnerVersion(), Meter: progress.New(stderr, isTerminal(stderr)), Seed: 1,
			Options: collect.Options{Limits: worker.Limits{Timeout: time.Minute, Memory: 4 << 30, Procs: 1}},
		},
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (s *invocation) show(d *report.Document) error {
	s.shown = d
	return d.Write(s.stdout, s.format, isTerminal(s.stdout) && os.Getenv("NO_COLOR") == "")
}

// carryOut runs a plan in a workspace of its own, and shows the outcome.
func carryOut[Plan, Outcome any](
	s *invocation, c *cobra.Command,
	run func(*plan.Workspace, context.Context, Plan) (Outcome, error), p Plan, layOut func(Outcome) *report.Document,
) error {
	s.settings.AllCores = !c.Flags().Changed("procs")
	if s.dryRun != nil {
		return s.dryRun.Encode(p)
	}
	outcome, err := plan.Within(s.settings, func(w *plan.Workspace) (Outcome, error) { return run(w, c.Context(), p) })
	if err != nil {
		return err
	}
	return s.show(layOut(outcome))
}

// summaryLimit is the most bytes that GitHub takes for one step's summary. It drops a longer one whole.
const summaryLimit = 1 << 20

// summarize adds the outcome to the job summary on GitHub Actions, whatever it is.
func (s *invocation) summarize(c *cobra.Command, failure error) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" || failure == nil && (s.shown == nil || c.Name() == "list") {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, "\n")
	if failure != nil {
		err = errors.Join(err, report.WriteFailure(file, failure))
	}
	if s.shown != nil {
		used, _ := file.Seek(0, io.SeekEnd)
		err = errors.Join(err, s.shown.WriteMarkdownWithin(file, summaryLimit-int(used)))
	}
	return errors.Join(err, file.Close())
}
