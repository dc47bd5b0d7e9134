// Package lanes runs work on all cores at once, to show what its copies contend for.
//
// Contention shows only while the copies really overlap, which a busy machine does not allow for long. So the work
// comes in rounds that are shorter than a time slice. A round starts when every lane is on its core, and each lane
// times itself, without its wait for the others to arrive.
package lanes

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/system"
)

const (
	// onCoreWithin is how lately a lane must have been seen spinning to count as running.
	onCoreWithin = 20 * time.Microsecond
	// gatherLimit bounds the wait for that, as an overloaded machine may never run all lanes at once. It is under the
	// 10 ms after which Go takes a goroutine off its thread.
	gatherLimit = 5 * time.Millisecond
	// longWait is a wait for a core that another program's time slice must have caused. A lane that often blocks waits
	// for the runtime's own threads too, but less.
	longWait = time.Millisecond
	// beginWithin is how far apart the lanes may begin a round, and still count as together.
	beginWithin = 200 * time.Microsecond
)

// A lane is a goroutine with a thread of its own.
type lane struct {
	work chan func(lane int)
	// seenAt is when it last spun, since the crew's epoch.
	seenAt atomic.Int64
	_      [64]byte // Keeps lanes out of each other's cache lines.
}

// A Crew has a lane for each P. It lasts as long as the process.
type Crew struct {
	lanes []lane
	epoch time.Time
	// started counts the rounds that have begun.
	started atomic.Int64
	running sync.WaitGroup
	// parts has each lane's part of the latest round.
	parts []part
}

// NewCrew starts the lanes. pin holds each to a core, and waitClock leaves the wait for that core out of its time.
func NewCrew(pin, waitClock bool) *Crew {
	count, cpus := runtime.GOMAXPROCS(0), system.AllowedCPUs()
	c := &Crew{lanes: make([]lane, count), parts: make([]part, count), epoch: time.Now()}
	for index := range c.lanes {
		c.lanes[index].work = make(chan func(int), 1)
		go c.serve(index, system.NewThreadStopwatch(waitClock), func() {
			if pin {
				cpus.Pin(index) // A busy system might otherwise put two lanes on one core, where they would never meet.
			}
		})
	}
	return c
}

// Run runs one round: work on every lane at once. It should take under a millisecond, and may call [abort.Failf].
func (c *Crew) Run(work func(lane int)) Round {
	c.running.Add(len(c.lanes))
	for i := range c.lanes {
		c.lanes[i].work <- work
	}
	c.running.Wait()
	for _, p := range c.parts {
		abort.Check(p.err)
	}
	return roundOf(c.parts)
}

// serve is the life of a lane. place is called on each thread that the lane comes to.
func (c *Crew) serve(index int, clock *system.Stopwatch, place func()) {
	runtime.LockOSThread()
	place()
	for round := int64(1); ; round++ {
		work := <-c.lanes[index].work
		c.gather(index, round)
		thread := system.ThreadID()
		clock.NoteWaits()
		cpu := system.ThreadCPUTime()
		clock.StartClocks()
		began := time.Since(c.epoch)
		err := unlocked(func() { work(index) })
		wall, wait := clock.Read()
		cpu = system.ThreadCPUTime() - cpu
		c.parts[index] = part{began: began, net: wall - wait, cpu: cpu, heldUp: wait > longWait, slept: clock.Slept(), err: err}
		if system.ThreadID() != thread {
			c.parts[index] = part{began: began, net: wall, cpu: wall, moved: true, slept: true, err: err}
			place()
		}
		c.running.Done()
	}
}

// unlocked runs work as an ordinary goroutine. One that is locked to its thread needs two more threads to wake each
// time that it blocks, which would make a brief lock look several times as costly as it is.
func unlocked(work func()) (err error) {
	runtime.UnlockOSThread()
	defer runtime.LockOSThread()
	defer abort.Catch(&err)
	work()
	return nil
}

// gather spins until the round starts. Lane 0 starts it, once all the others spin too, or at gatherLimit.
func (c *Crew) gather(index int, round int64) {
	arrived := time.Since(c.epoch)
	for c.started.Load() < round {
		now := time.Since(c.epoch)
		c.lanes[index].seenAt.Store(int64(now))
		if index == 0 && (c.allSeenSince(now-onCoreWithin) || now-arrived > gatherLimit) {
			c.started.Store(round)
		}
	}
}

func (c *Crew) allSeenSince(moment time.Duration) bool {
	for i := range c.lanes {
		if c.lanes[i].seenAt.Load() < int64(moment) {
			return false
		}
	}
	return true
}
