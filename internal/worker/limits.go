package worker

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// ReplyLimit bounds a worker's reply, in bytes.
const ReplyLimit = 1 << 20

// Limits are what one worker process may use.
type Limits struct {
	// Timeout does not count the time that a worker waits for its turn.
	Timeout time.Duration
	// Memory is resident bytes.
	Memory uint64
	// Procs is the worker's GOMAXPROCS.
	Procs int
	// keepsPages keeps the Go runtime's free memory resident. A shared process would otherwise release it between
	// samples, and each sample would pay for a random number of page faults.
	keepsPages bool
}

// Environment returns a worker's whole environment. Only Go benchmarks also inherit the user's. The GODEBUG
// settings make math.random repeatable in scripts.
func (l Limits) Environment() []string {
	godebug := "GODEBUG=randautoseed=0,randseednop=0"
	if l.keepsPages {
		godebug += ",madvdontneed=0"
	}
	return []string{
		"GOMAXPROCS=" + strconv.Itoa(l.Procs), "GOGC=100", "GOMEMLIMIT=off", godebug, "TZ=UTC",
	}
}

// forRing is the limits of a ring's processes.
func (l Limits) forRing(ring Ring) Limits {
	l.Procs, l.keepsPages = cmp.Or(ring.Workload.Procs, l.Procs), ring.Calls[0].Request.Shared
	l.Timeout += ring.ExtraTime
	return l
}

func (l Limits) outgrown() error {
	return fmt.Errorf("it outgrew %s of memory; if that is no runaway, raise --max-memory", humanize.IBytes(l.Memory))
}

// ErrOverdue is in the error for a worker that was stopped at its time limit.
var ErrOverdue = errors.New("it did not finish")

func (l Limits) overdue() error {
	return fmt.Errorf("%w in %s; if that is no hang or endless loop, raise --timeout", ErrOverdue, l.Timeout)
}
