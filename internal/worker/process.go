package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/system"
	"github.com/embedbench/embedbench/internal/workload"
)

// panicExit is the exit code of a Go program that panics.
const panicExit = 2

// A process is one running worker.
type process struct {
	// rings are the rings that the process serves, in order. It has the same seat and binary in each.
	rings  []Ring
	seat   int
	limits Limits

	// ctx ends the process. Its cause, which abort sets, is why.
	ctx     context.Context
	abort   context.CancelCauseFunc
	cmd     *exec.Cmd
	pipe    *os.File
	log     boundedLog
	started time.Time
	// fileLog is the file in which a Go benchmark logs its accesses, or "" if the request does not ask for them.
	fileLog string

	// replies are those checked so far.
	replies []Reply
	ended   atomic.Bool
	// used is the time that counts towards the timeout of the request under way, in nanoseconds.
	used atomic.Int64
}

func (p *process) call(ring int) Call { return p.rings[ring].Calls[p.seat] }

// request is what the worker reads for one of its rings.
func (p *process) request(ring int, seated bool) wireRequest {
	w := p.rings[ring].Workload
	wire := wireRequest{
		Request: p.call(ring).Request, Protocol: evidence.SuiteProtocol, Workload: w.Base, Profile: w.Profile,
		Program: catalog.Program(w), Earlier: catalog.RunBefore(w),
	}
	if seated {
		wire.Seat = &seat{p.seat, p.rings[ring].Turns, w.MoveCodeEvery}
	}
	if w.Kind == workload.Script {
		wire.Script, wire.Hosting = filepath.Base(w.Path), hostingOf(w)
	}
	return wire
}

// command returns the command that starts the process. The first ring's workload decides its folder and binary.
func (p *process) command() (*exec.Cmd, error) {
	w, call := p.rings[0].Workload, p.call(0)
	if call.Binary.Packages == nil {
		cmd := system.Command(p.ctx, call.Binary.Path)
		cmd.Dir, cmd.Env = filepath.Dir(cmp.Or(w.Path, call.Binary.Path)), p.limits.Environment()
		return cmd, nil
	}
	tests, ok := call.Binary.Packages[w.Package]
	if !ok {
		return nil, errors.New("its package has no tests on this side; restore them, or leave the package out of --package")
	}
	cmd := tests.command(p.ctx, "-test.run=^$", "-test.bench=.", "-test.benchtime=1x")
	cmd.Env = append(cmd.Env, p.limits.Environment()...)
	if call.Request.ListsFiles {
		p.fileLog = fmt.Sprintf("%s.%d.%d.files", tests.Path, w.Order, p.seat)
		cmd.Env = append(cmd.Env, "EMBEDBENCH_ACCESS_LOG="+p.fileLog)
	}
	return cmd, nil
}

// start starts the process. ringFiles is nil for a process that runs alone.
func (p *process) start(parent context.Context, ringFiles []*os.File) (err error) {
	p.ctx, p.abort = context.WithCancelCause(parent)
	defer func() {
		if err != nil {
			p.abort(nil)
		}
	}()
	p.log.abort, p.log.limit = p.abort, LogLimit
	if p.call(0).Request.isLong() {
		p.log.limit = longLogLimit
	}
	if p.cmd, err = p.command(); err != nil {
		return err
	}
	if req := p.call(0).Request; req.profilesProcess() {
		p.cmd.Env = append(p.cmd.Env, "EMBEDBENCH_PROFILE="+string(req.Mode))
	}
	var requests bytes.Buffer
	for ring := range p.rings {
		if err := json.NewEncoder(&requests).Encode(p.request(ring, ringFiles != nil)); err != nil {
			return err
		}
	}
	var replyEnd *os.File
	if p.pipe, replyEnd, err = os.Pipe(); err != nil {
		return err
	}
	defer replyEnd.Close()
	context.AfterFunc(p.ctx, func() { p.pipe.Close() })
	p.cmd.ExtraFiles = append([]*os.File{replyEnd}, ringFiles...)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = &requests, &p.log, &p.log

	p.started = time.Now()
	if err := p.cmd.Start(); err != nil {
		return fmt.Errorf("it does not start, so it is no worker for this machine: %w", err)
	}
	return nil
}

// readReplies checks replies until all have come, one is refused, or the worker ends. It returns why one was refused.
func (p *process) readReplies() (refused error) {
	limited := &io.LimitedReader{R: p.pipe}
	lines := bufio.NewReader(limited)
	for ring := range p.rings {
		limited.N = ReplyLimit + 1
		text, _ := lines.ReadBytes('\n')
		if len(text) > ReplyLimit {
			p.abort(fmt.Errorf("its reply is over the limit of %s", humanize.IBytes(ReplyLimit)))
		}
		if len(text) == 0 || len(text) > ReplyLimit {
			return nil
		}
		reply, err := parseReply(text, p.rings[ring].Workload, p.call(ring).Request)
		if err != nil {
			if ring+1 < len(p.rings) {
				p.abort(err) // Otherwise it could go on to the next request.
			}
			return err
		}
		p.replies = append(p.replies, reply)
		p.used.Store(0)
	}
	return nil
}

// wait collects the checked replies, and returns once the process and all that it started have ended.
func (p *process) wait() error {
	defer p.abort(nil)
	refused := p.readReplies()
	exit := p.cmd.Wait()
	p.ended.Store(true)
	_ = system.KillTree(p.cmd.Process) // Whatever it left running.
	state := p.cmd.ProcessState
	switch unanswered := len(p.replies) < len(p.rings); {
	case p.ctx.Err() == nil && state.ExitCode() == panicExit:
		return WorkloadError{fmt.Errorf("it crashed with a panic (%w)", exit)}
	case exit != nil || p.ctx.Err() != nil:
		return cmp.Or(context.Cause(p.ctx), fmt.Errorf("it crashed or was killed (%w)", exit))
	case system.PeakMemory(state) > p.limits.Memory:
		return p.limits.outgrown()
	case refused != nil:
		return refused
	case unanswered && p.call(0).Binary.Packages != nil:
		return errors.New("it ended before it ran any benchmark; have TestMain call m.Run, " +
			"or leave the package out of --package")
	case unanswered:
		return errors.New("it ended without a reply; a worker comes from `embedbench build`")
	}
	first := &p.replies[0]
	first.Started, first.CPUNS = p.started, cmp.Or(first.CPUNS, int64(state.UserTime()+state.SystemTime()))
	first.Printed = Printed{Lines: p.log.lines, Tail: p.log.String()}
	if p.fileLog != "" {
		text, _ := os.ReadFile(p.fileLog)
		first.Accessed = strings.Split(string(text), "\n")
	}
	if p.call(0).Request.ListsFiles {
		first.Accesses = accessesOf(first.Accessed, p.cmd.Dir, p.started)
	}
	return nil
}

// A failure is the error of a process, in one of its rings.
type failure struct {
	error
	ring int
}

func (f failure) Unwrap() error { return f.error }

// blame names the side and the workload under way in an error, and adds the end of the log.
func (p *process) blame(err error) failure {
	ring := min(len(p.replies), len(p.rings)-1)
	of := p.call(ring).Binary.Side
	if errors.Is(err, ErrNoBenchmark) {
		err = fmt.Errorf("%w%s", err, missingBenchmarkAdvice.Of(of))
	}
	return failure{fmt.Errorf("%s worker, %s: %w%s", of, p.rings[ring].Workload.Name, err, &p.log), ring}
}

const changingName = "its name changes between runs; keep clocks, random numbers, addresses and temporary paths out of b.Run's names"

// missingBenchmarkAdvice differs because only benchmarks that the reference has listed are run.
var missingBenchmarkAdvice = side.Pair[string]{
	Reference: " any more, so " + changingName,
	Candidate: " on this side; restore it, or leave it out with --bench. If it is there, " + changingName,
}
