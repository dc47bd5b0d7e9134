// Command embedbench tells whether a GopherLua engine is slower or hungrier than
// a reference, for the Go program that embeds it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/render"
)

const exitCannotCompare = 2

var exitCodes = map[evidence.Status]int{evidence.Regression: 1, evidence.Error: exitCannotCompare, evidence.Inconclusive: 3}

// version is set when release archives are linked. Otherwise build info has it.
var version string

func runnerVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

func main() {
	stopSignals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup, SIGHUP must stay ignored.
		stopSignals = append(stopSignals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	// Catching SIGPIPE turns a closed pipe into a write error, so that the run still cleans up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	code := (&invocation{stdout: os.Stdout, stderr: os.Stderr}).run(ctx, os.Args[1:])
	stop()
	os.Exit(code)
}

func (s *invocation) run(ctx context.Context, args []string) int {
	root := rootCommand(s)
	s.args = normalizeArgs(root, args)
	root.SetArgs(s.args)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted; samples already written are kept")
	}
	if summaryErr := s.summarize(command, err); summaryErr != nil {
		fmt.Fprintf(s.stderr, "embedbench: cannot add to the job summary: %v\n", summaryErr)
	}
	complain := func(err error) { fmt.Fprintf(s.stderr, "embedbench: %s\n", strings.Join(render.ErrorLines(err), "\n")) }
	if err != nil {
		complain(err)
		return exitCannotCompare
	}
	if s.shown == nil {
		return 0
	}
	for _, failure := range s.shown.Failures {
		complain(errors.New(failure.Error))
	}
	return exitCodes[s.shown.Verdict]
}

func rootCommand(s *invocation) *cobra.Command {
	root := &cobra.Command{
		Use:   "embedbench",
		Short: "A performance gate for GopherLua engines",
		Long: `embedbench tells whether a GopherLua engine is slower or hungrier than a reference,
for the Go program that embeds it, and why.

ENGINE is a release (v1.1.2), module@version, a folder, or DIR@REF for a git ref.

Exit codes: 0 pass, 1 regression, 2 could not compare, 3 inconclusive.`,
		Example: `  embedbench compare --candidate v1.1.2        # a release against the frozen reference
  embedbench compare --reference .@main        # in a fork: the working tree against main
  embedbench measure --engine v1.1.2           # one engine's absolute figures`,
		Version: fmt.Sprintf("%s (suite protocol %d, evidence schema %d)", runnerVersion(), evidence.SuiteProtocol,
			evidence.Schema),
		SilenceErrors: true,
		SilenceUsage:  true,
		// A gate script whose arguments came out empty must not pass.
		RunE: func(c *cobra.Command, _ []string) error {
			return errors.Join(c.Help(), errors.New("name a command, such as `embedbench compare --candidate v1.1.2`"))
		},
	}
	root.SetOut(s.stdout)
	root.SetErr(s.stderr)
	root.SetFlagErrorFunc(explainFlagError)
	for _, declare := range []func(*command){compareCommand, qualifyCommand, reportCommand, measureCommand} {
		s.addCommand(root, declare, render.SampleFormats)
	}
	for _, declare := range []func(*command){buildCommand, explainCommand, bisectCommand, historyCommand, calibrateCommand, listCommand} {
		s.addCommand(root, declare, render.Formats)
	}
	return root
}

// summarize appends the outcome or the error to the GitHub Actions job summary, if there is one.
func (s *invocation) summarize(c *cobra.Command, failure error) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" || failure == nil && (s.shown == nil || c.Name() == "list") {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	used, _ := file.Seek(0, io.SeekEnd)
	_, err = file.Write(render.JobSummary(s.shown, failure, int(used)))
	return errors.Join(err, file.Close())
}
