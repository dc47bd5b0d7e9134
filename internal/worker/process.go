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
	"path/filepath"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/system"
)

// ReplyLimit bounds a worker's reply.
const ReplyLimit = 1 << 20

// memoryPoll is longer than most samples, which are then checked only as they end.
const memoryPoll = 100 * time.Millisecond

// Limits are what one worker process may use.
type Limits struct {
	Timeout time.Duration
	// Memory is resident bytes.
	Memory uint64
	Procs  int
}

// Environment is all of a worker's environment: nothing of the user's shell gets
// through. GODEBUG makes math.random repeatable in scripts.
func (l Limits) Environment() []string {
	return []string{
		"GOMAXPROCS=" + strconv.Itoa(l.Procs), "GOGC=100", "GOMEMLIMIT=off",
		"GODEBUG=randautoseed=0,randseednop=0", "TZ=UTC",
	}
}

// A Binary is a worker, ready to run.
type Binary struct {
	Side   side.Side
	Path   string
	SHA256 string
}

// Describe asks the worker about itself.
func (b Binary) Describe(ctx context.Context, limits Limits) (Reply, error) {
	return b.Run(ctx, limits, catalog.Workload{Name: "describing itself"}, Request{Mode: Describe})
}

// Run starts a fresh process for one request, and checks its reply and checksum.
func (b Binary) Run(parent context.Context, limits Limits, w catalog.Workload, req Request) (Reply, error) {
	ctx, abort := context.WithCancelCause(parent)
	defer abort(nil)
	timer := time.AfterFunc(limits.Timeout, func() {
		abort(fmt.Errorf("it did not finish in %s; if that is no hang or endless loop, raise --timeout", limits.Timeout))
	})
	defer timer.Stop()

	log := &boundedLog{abort: abort}
	reply, err := b.exchange(ctx, abort, limits, w, req, log)
	switch {
	case err == nil:
		return reply, nil
	case parent.Err() != nil:
		return Reply{}, context.Cause(parent)
	}
	return Reply{}, fmt.Errorf("%s worker, %s: %w%s", b.Side, w.Name, cmp.Or(context.Cause(ctx), err), log)
}

func (b Binary) exchange(ctx context.Context, abort context.CancelCauseFunc, limits Limits, w catalog.Workload, req Request, log io.Writer) (Reply, error) {
	wire := wireRequest{Request: req, Protocol: catalog.SuiteProtocol, Workload: w.Base, Profile: w.Profile, Program: w.Program()}
	cmd := system.Command(ctx, b.Path)
	cmd.Dir = filepath.Dir(b.Path)
	if w.Script != "" {
		cmd.Dir, wire.Script = filepath.Split(w.Script)
	}
	request, err := json.Marshal(wire)
	if err != nil {
		return Reply{}, err
	}
	replies, replyEnd, err := os.Pipe()
	if err != nil {
		return Reply{}, err
	}
	defer replies.Close()
	cmd.Env, cmd.ExtraFiles = limits.Environment(), []*os.File{replyEnd}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(request), log, log

	started := time.Now()
	if err := errors.Join(cmd.Start(), replyEnd.Close()); err != nil {
		return Reply{}, fmt.Errorf("it does not start, so it is no worker for this machine: %w", err)
	}
	context.AfterFunc(ctx, func() { replies.Close() })
	watchMemory(ctx, abort, cmd.Process.Pid, limits)

	text, _ := bufio.NewReader(io.LimitReader(replies, ReplyLimit+1)).ReadBytes('\n')
	if len(text) > ReplyLimit {
		abort(fmt.Errorf("its reply is over the limit of %s", humanize.IBytes(ReplyLimit)))
	}
	exit := cmd.Wait()
	_ = system.KillTree(cmd.Process) // Whatever it left running.
	switch {
	case exit != nil || ctx.Err() != nil:
		return Reply{}, fmt.Errorf("it crashed or was killed (%w)", cmp.Or(exit, ctx.Err()))
	case system.PeakMemory(cmd.ProcessState) > limits.Memory:
		return Reply{}, limits.outgrown()
	case len(text) == 0:
		return Reply{}, errors.New("it ended without a reply; a worker comes from `embedbench build`")
	}
	reply, err := parseReply(text, w, req)
	reply.Started, reply.CPU = started, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	return reply, err
}

func (l Limits) outgrown() error {
	return fmt.Errorf("it outgrew %s of memory; if that is no runaway, raise --max-memory", humanize.IBytes(l.Memory))
}

func watchMemory(ctx context.Context, abort context.CancelCauseFunc, pid int, limits Limits) {
	time.AfterFunc(memoryPoll, func() {
		switch {
		case ctx.Err() != nil:
		case system.ResidentMemory(pid) > limits.Memory:
			abort(limits.outgrown())
		default:
			watchMemory(ctx, abort, pid, limits)
		}
	})
}
