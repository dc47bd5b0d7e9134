package worker

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/embedbench/embedbench/internal/system"
	"github.com/embedbench/embedbench/internal/workload"
)

// watchInterval is how often time and memory are checked. Most samples end before the first check.
const watchInterval = 100 * time.Millisecond

// A Call is one request to one binary.
type Call struct {
	Binary  Binary
	Request Request
}

// A Ring is a set of calls on one workload. Their processes are alive at once, and take turns in call order by
// passing a token. A pair is a ring of two. Under workload.OneAtATime, each call runs alone instead.
type Ring struct {
	Workload workload.Workload
	Calls    []Call
	// Turns is how many each process takes. With 0, they run together.
	Turns int
	// ExtraTime is added to the timeout.
	ExtraTime time.Duration
}

// Describe asks a worker about itself.
func (l Limits) Describe(ctx context.Context, binary Binary) (Reply, error) {
	replies, err := l.Run(ctx, Ring{
		Workload: workload.Workload{Name: "describing itself"}, Calls: []Call{{binary, Request{Mode: Describe}}},
	})
	return replies[0], err
}

// Run starts a fresh process for each call, and returns their checked replies in order.
// The processes inherit the calling thread's CPUs. The first to fail ends the others,
// and the error is that one's.
func (l Limits) Run(ctx context.Context, ring Ring) ([]Reply, error) {
	replies, atOnce := make([]Reply, len(ring.Calls)), len(ring.Calls)
	if ring.Workload.Method == workload.OneAtATime {
		atOnce = 1
	}
	for from := 0; from < len(ring.Calls); from += atOnce {
		part := ring
		part.Calls = ring.Calls[from : from+atOnce]
		answered, err := l.serve(ctx, []Ring{part})
		if err != nil {
			return replies, err
		}
		copy(replies[from:], answered[0])
	}
	return replies, nil
}

// An Outcome is the replies of one ring, or its error.
type Outcome struct {
	Replies []Reply
	Err     error
}

// RunShared runs rings one after another in the same processes, which saves starting them. The rings must have the
// same binary in each seat, and Shared requests. After a failure, the remaining rings get new processes.
func (l Limits) RunShared(ctx context.Context, rings []Ring) []Outcome {
	if len(rings) == 0 {
		return nil
	}
	answered, err := l.serve(ctx, rings)
	outcomes := make([]Outcome, len(answered), len(rings))
	for i, replies := range answered {
		outcomes[i].Replies = replies
	}
	if failed, ok := errors.AsType[failure](err); ok {
		// The failure may have killed the partner before it answered an earlier ring, so run those again.
		outcomes = append(outcomes[:min(len(outcomes), failed.ring)], l.RunShared(ctx, rings[min(len(outcomes), failed.ring):failed.ring])...)
		return slices.Concat(outcomes, []Outcome{{Err: err}}, l.RunShared(ctx, rings[failed.ring+1:]))
	}
	return append(outcomes, slices.Repeat([]Outcome{{Err: err}}, len(rings)-len(outcomes))...)
}

// serve starts a process for each seat. It returns the replies of each ring that every process answered.
func (l Limits) serve(parent context.Context, rings []Ring) (answered [][]Reply, err error) {
	first := rings[0]
	l = l.forRing(first)
	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)
	pipes, err := connect(first.Calls)
	defer pipes.close()
	if err != nil {
		return nil, err
	}

	var running []*process
	var waits, helpers sync.WaitGroup
	places := placementFor(first)
	for seat := range first.Calls {
		p := &process{rings: rings, seat: seat, limits: l}
		if err := places.start(seat, func() error { return p.start(ctx, pipes.filesOf(seat)) }); err != nil {
			fail(p.blame(err))
			break
		}
		running = append(running, p)
		waits.Go(func() {
			if err := p.wait(); err != nil {
				fail(p.blame(err))
			}
		})
	}
	helpers.Go(func() { l.watch(ctx, running, pipes) })
	helpers.Go(func() { places.swap(ctx, running) })
	waits.Wait()
	err = cmp.Or(context.Cause(parent), context.Cause(ctx))
	fail(nil)
	helpers.Wait()

	for ring := range rings {
		var replies []Reply
		for _, p := range running {
			if ring < len(p.replies) {
				replies = append(replies, p.replies[ring])
			}
		}
		if len(replies) < len(first.Calls) {
			break
		}
		answered = append(answered, replies)
	}
	return answered, err
}

// watch kills any process that exceeds its memory or time limit, until ctx ends. Time is charged only to processes
// that are not waiting for their turn, so the timeout falls on the one that hangs.
func (l Limits) watch(ctx context.Context, running []*process, pipes *ringPipes) {
	interval := min(watchInterval, l.Timeout/4+1)
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var alive, working []*process
		waiting := pipes.waiting(len(running))
		for i, p := range running {
			if p.ended.Load() {
				continue
			}
			alive = append(alive, p)
			if waiting[i] == 0 {
				working = append(working, p)
			}
			if system.ResidentMemory(p.cmd.Process.Pid) > l.Memory {
				p.abort(l.outgrown())
			}
		}
		if len(working) == 0 {
			working = alive // The token is on its way, or lost.
		}
		for _, p := range working {
			if p.used.Add(int64(interval)/int64(len(working))) >= int64(l.Timeout) {
				p.abort(l.overdue())
			}
		}
	}
}

// ringPipes are the pipes and the status file that a ring's processes share. A process that runs alone has none.
//
// The runner keeps every pipe open. A worker whose neighbour dies then waits until the runner kills it, and so is
// never blamed for the failure. If the runner dies too, the pipe closes and the worker quits.
type ringPipes struct {
	// readEnds[i] and writeEnds[i] are the ends of the pipe that brings the token to seat i.
	readEnds, writeEnds []*os.File
	// status has a byte for each seat, which its worker sets while it waits for the token.
	status *os.File
}

func connect(calls []Call) (l *ringPipes, err error) {
	l = &ringPipes{}
	if len(calls) < 2 {
		return l, nil
	}
	for range calls {
		readEnd, writeEnd, err := system.BlockingPipe()
		if err != nil {
			return l, err
		}
		l.readEnds, l.writeEnds = append(l.readEnds, readEnd), append(l.writeEnds, writeEnd)
	}
	if l.status, err = os.CreateTemp(filepath.Dir(calls[0].Binary.Path), "ring-"); err != nil {
		return l, err
	}
	_, err = l.status.Write(make([]byte, len(calls)))
	return l, cmp.Or(os.Remove(l.status.Name()), err)
}

// filesOf are the files that a seat inherits, in the order of their descriptors.
func (l *ringPipes) filesOf(seat int) []*os.File {
	if l.status == nil {
		return nil
	}
	return []*os.File{l.readEnds[seat], l.writeEnds[(seat+1)%len(l.writeEnds)], l.status}
}

// waiting returns a byte for each seat, which is nonzero while that worker waits for its turn.
func (l *ringPipes) waiting(seats int) []byte {
	flags := make([]byte, seats)
	if l.status != nil {
		_, _ = l.status.ReadAt(flags, 0)
	}
	return flags
}

func (l *ringPipes) close() {
	for _, file := range slices.Concat(l.readEnds, l.writeEnds, []*os.File{l.status}) {
		_ = file.Close() // Closing a nil file does nothing.
	}
}
