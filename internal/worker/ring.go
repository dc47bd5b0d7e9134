package worker

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/system"
)

// watchInterval is how often time and memory are checked. Most samples end before the first check.
const watchInterval = 100 * time.Millisecond

// A Call is one request to one binary.
type Call struct {
	Binary  Binary
	Request Request
}

// A Ring is calls on one workload whose processes are alive at once, and take turns in
// the order of the calls. A pair is a ring of two. A single call runs alone.
type Ring struct {
	Workload evidence.Workload
	Calls    []Call
	// Turns is how many each process takes. With 0, they run together.
	Turns int
	// ExtraTime is added to the timeout.
	ExtraTime time.Duration
}

// Describe asks a worker about itself.
func (l Limits) Describe(ctx context.Context, binary Binary) (Reply, error) {
	replies, err := l.Run(ctx, Ring{
		Workload: evidence.Workload{Name: "describing itself"}, Calls: []Call{{binary, Request{Mode: Describe}}},
	})
	return replies[0], err
}

// Run starts a fresh process for each call, and returns their checked replies in order.
// The processes inherit the calling thread's CPUs. The first to fail ends the others,
// and the error is that one's.
func (l Limits) Run(parent context.Context, ring Ring) ([]Reply, error) {
	l.Timeout += ring.ExtraTime
	replies := make([]Reply, len(ring.Calls))
	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)
	links, err := connect(ring.Calls)
	defer links.close()
	if err != nil {
		return replies, err
	}

	var running []*process
	var waits sync.WaitGroup
	for i, call := range ring.Calls {
		p := &process{Call: call, workload: ring.Workload, limits: l}
		var place *seat
		if links.status != nil {
			place = &seat{i, ring.Turns, ring.Workload.MoveCodeEvery}
		}
		if err := p.start(ctx, place, links.filesOf(i)); err != nil {
			fail(p.blame(err))
			break
		}
		running = append(running, p)
		waits.Go(func() {
			var err error
			if replies[i], err = p.wait(); err != nil {
				fail(p.blame(err))
			}
		})
	}
	var watching sync.WaitGroup
	watching.Go(func() { l.watch(ctx, running, links) })
	waits.Wait()
	err = cmp.Or(context.Cause(parent), context.Cause(ctx))
	fail(nil)
	watching.Wait()
	return replies, err
}

// watch ends a process that is over its memory or time, until ctx ends. Each interval
// is shared among the processes that are working, so the one that hangs gets the blame.
func (l Limits) watch(ctx context.Context, running []*process, links *links) {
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
		waiting := links.waiting(len(running))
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
			p.used += interval / time.Duration(len(working))
			if p.used >= l.Timeout {
				p.abort(l.overdue())
			}
		}
	}
}

// links are what the processes of a ring share. A process that runs alone has none.
//
// The runner keeps every pipe open. A worker whose neighbour dies then goes on waiting
// until the runner ends it, and so never fails first and takes the blame. If the runner
// dies too, the pipe closes and the worker quits.
type links struct {
	// readEnds[i] brings the token to seat i, and writeEnds[i] leads there.
	readEnds, writeEnds []*os.File
	// status has a byte for each seat, which its worker sets while it waits for the token.
	status *os.File
}

func connect(calls []Call) (l *links, err error) {
	l = &links{}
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
func (l *links) filesOf(seat int) []*os.File {
	if l.status == nil {
		return nil
	}
	return []*os.File{l.readEnds[seat], l.writeEnds[(seat+1)%len(l.writeEnds)], l.status}
}

// waiting has a byte for each of so many seats, which is 0 unless that worker waits for its turn.
func (l *links) waiting(seats int) []byte {
	flags := make([]byte, seats)
	if l.status != nil {
		_, _ = l.status.ReadAt(flags, 0)
	}
	return flags
}

func (l *links) close() {
	for _, file := range slices.Concat(l.readEnds, l.writeEnds, []*os.File{l.status}) {
		_ = file.Close() // Closing a nil file does nothing.
	}
}
