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
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/system"
)

// A process is one running worker.
type process struct {
	Call
	workload evidence.Workload
	limits   Limits

	// ctx ends the process. Its cause, which abort sets, is why.
	ctx     context.Context
	abort   context.CancelCauseFunc
	cmd     *exec.Cmd
	replies *os.File
	log     boundedLog
	started time.Time

	ended atomic.Bool
	// used is the time that counts towards the timeout so far.
	used time.Duration
}

// start starts the process. If it has a seat, it inherits the files of its ring.
func (p *process) start(parent context.Context, place *seat, ringFiles []*os.File) error {
	p.ctx, p.abort = context.WithCancelCause(parent)
	p.log.abort = p.abort
	w := p.workload
	wire := wireRequest{
		Request: p.Request, Protocol: evidence.SuiteProtocol, Workload: w.Base, Profile: w.Profile,
		Program: catalog.Program(w), Seat: place,
	}
	p.cmd = system.Command(p.ctx, p.Binary.Path)
	p.cmd.Dir, p.cmd.Env = filepath.Dir(p.Binary.Path), p.limits.Environment()
	switch w.Kind {
	case evidence.Script:
		p.cmd.Dir, wire.Script = filepath.Split(w.Path)
		wire.Hosting = hostingOf(w)
	case evidence.Benchmark:
		tests, ok := p.Binary.Packages[w.Package]
		if !ok {
			p.abort(nil)
			return errors.New("its package has no tests on this side; restore them, or leave the package out of --package")
		}
		p.cmd = tests.command(p.ctx, "-test.run=^$", "-test.bench=.", "-test.benchtime=1x")
		p.cmd.Env = append(p.cmd.Env, p.limits.Environment()...)
	}
	request, err := json.Marshal(wire)
	if err != nil {
		return err
	}
	var replyEnd *os.File
	if p.replies, replyEnd, err = os.Pipe(); err != nil {
		return err
	}
	defer replyEnd.Close()
	context.AfterFunc(p.ctx, func() { p.replies.Close() })
	p.cmd.ExtraFiles = append([]*os.File{replyEnd}, ringFiles...)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = bytes.NewReader(request), &p.log, &p.log

	p.started = time.Now()
	if err := p.cmd.Start(); err != nil {
		p.abort(nil)
		return fmt.Errorf("it does not start, so it is no worker for this machine: %w", err)
	}
	return nil
}

// wait returns the checked reply, once the process and all that it started have ended.
func (p *process) wait() (Reply, error) {
	defer p.abort(nil)
	text, _ := bufio.NewReader(io.LimitReader(p.replies, ReplyLimit+1)).ReadBytes('\n')
	if len(text) > ReplyLimit {
		p.abort(fmt.Errorf("its reply is over the limit of %s", humanize.IBytes(ReplyLimit)))
	}
	exit := p.cmd.Wait()
	p.ended.Store(true)
	_ = system.KillTree(p.cmd.Process) // Whatever it left running.
	state := p.cmd.ProcessState
	switch {
	case exit != nil || p.ctx.Err() != nil:
		return Reply{}, cmp.Or(context.Cause(p.ctx), fmt.Errorf("it crashed or was killed (%w)", exit))
	case system.PeakMemory(state) > p.limits.Memory:
		return Reply{}, p.limits.outgrown()
	case len(text) == 0 && p.workload.Kind == evidence.Benchmark:
		return Reply{}, errors.New("it ended before it ran any benchmark; have TestMain call m.Run, " +
			"or leave the package out of --package")
	case len(text) == 0:
		return Reply{}, errors.New("it ended without a reply; a worker comes from `embedbench build`")
	}
	reply, err := parseReply(text, p.workload, p.Request)
	reply.Started, reply.CPUNS = p.started, int64(state.UserTime()+state.SystemTime())
	return reply, err
}

// blame names the side and the workload in an error, and adds the end of the log.
func (p *process) blame(err error) error {
	return fmt.Errorf("%s worker, %s: %w%s", p.Binary.Side, p.workload.Name, err, &p.log)
}
