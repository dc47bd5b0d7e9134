package harness

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// This file runs work on all cores at once, to show what its copies contend for.
//
// Contention shows only while the copies really overlap, which a busy machine does not allow for long. So the work
// comes in rounds that are far shorter than a time slice. A round starts when every lane is on its core, and each lane
// times itself, without its wait for the others to arrive.

const (
	// onCoreWithin is how lately a lane must have been seen spinning to count as running.
	onCoreWithin = 20 * time.Microsecond
	// gatherLimit bounds the wait for that, as an overloaded machine may never run all lanes at once. It is under the
	// 10 ms after which Go takes a goroutine off its thread.
	gatherLimit = 5 * time.Millisecond
	// longWait is a wait for a core that another program must have caused. The runtime's own threads take microseconds.
	longWait = 200 * time.Microsecond
)

// A lane is a goroutine with a thread of its own.
type lane struct {
	work chan func(lane int)
	// seenAt is when it last spun, since the crew's epoch.
	seenAt atomic.Int64
	latest laneRound
	_      [64]byte // Keeps lanes out of each other's cache lines.
}

// A laneRound is one lane's part of a round.
type laneRound struct {
	// net is its wall time without the wait for a core. cpu is 0 if the system has no clock for a thread.
	net, cpu time.Duration
	// heldUp is set if the machine kept it off its core for long.
	heldUp bool
	err    error
}

// A crew has a lane for each P.
type crew struct {
	lanes []lane
	// rounds is the buffer for the lanes' latest rounds.
	rounds []laneRound
	epoch  time.Time
	// started counts the rounds that have begun.
	started atomic.Int64
	running sync.WaitGroup
}

var (
	// theCrew is made on first use, and lasts as long as the process.
	theCrew *crew
	// laneOptions are those of the request under way.
	laneOptions struct{ pin, waitClock bool }
)

// Lanes is how many copies of the work [InParallel] runs. It is at least 2, so that they can get in each other's way.
func Lanes() int { return max(2, runtime.GOMAXPROCS(0)) }

// InParallel runs one round: work on every lane at once, or with one P on each in turn. A round should take well under
// a millisecond. Its wall time is the mean of the lanes' times, and its CPU time their sum. The work may call [Failf].
func InParallel(work func(lane int)) {
	if runtime.GOMAXPROCS(0) == 1 {
		for lane := range Lanes() {
			work(lane)
		}
		return
	}
	if theCrew == nil {
		theCrew = newCrew()
	}
	lanes := theCrew.lanes
	theCrew.running.Add(len(lanes))
	for i := range lanes {
		lanes[i].work <- work
	}
	theCrew.running.Wait()
	theCrew.rounds = theCrew.rounds[:0]
	for i := range lanes {
		Check(lanes[i].latest.err)
		theCrew.rounds = append(theCrew.rounds, lanes[i].latest)
	}
	if m, timed := jobTimer.(*meter); timed {
		net, cpu := timesOf(theCrew.rounds)
		m.laneNet, m.laneCPU = m.laneNet+net, m.laneCPU+cpu
	}
}

// timesOf returns a round's wall and CPU time. Time that a lane was blocked counts, unless some lane was held up:
// the others may then have been waiting for a lock that it held, which is the machine's doing and not the engine's.
func timesOf(lanes []laneRound) (net, cpu time.Duration) {
	heldUp := false
	for _, l := range lanes {
		net, cpu, heldUp = net+l.net, cpu+l.cpu, heldUp || l.heldUp
	}
	if heldUp && cpu > 0 {
		net = cpu
	}
	return net / time.Duration(len(lanes)), cpu
}

func newCrew() *crew {
	c := &crew{lanes: make([]lane, Lanes()), rounds: make([]laneRound, Lanes()), epoch: time.Now()}
	for i := range c.lanes {
		c.lanes[i].work = make(chan func(int), 1)
		go c.serve(i)
	}
	return c
}

func (c *crew) serve(index int) {
	runtime.LockOSThread()
	if laneOptions.pin {
		pinThread(index) // A busy system might otherwise put two lanes on one core, where they would never meet.
	}
	l, clock := &c.lanes[index], newThreadStopwatch(laneOptions.waitClock)
	for round := 1; ; round++ {
		work := <-l.work
		gathered := c.gather(index, int64(round))
		clock.noteWaits()
		cpu := threadCPUTime()
		clock.startClocks()
		var err error
		deeper(round%pageFrames, func() {
			defer catchFailure(&err)
			work(index)
		})
		wall, wait := clock.read()
		l.latest = laneRound{net: wall - wait, cpu: threadCPUTime() - cpu, heldUp: wait > longWait || gathered > gatherLimit, err: err}
		c.running.Done()
	}
}

// gather spins until the round starts, and returns how long that took. Lane 0 starts it, once all the others spin too.
func (c *crew) gather(index int, round int64) time.Duration {
	arrived := time.Since(c.epoch)
	for c.started.Load() < round {
		now := time.Since(c.epoch)
		c.lanes[index].seenAt.Store(int64(now))
		if index == 0 && (c.allSeenSince(now-onCoreWithin) || now-arrived > gatherLimit) {
			c.started.Store(round)
		}
	}
	return time.Since(c.epoch) - arrived
}

func (c *crew) allSeenSince(moment time.Duration) bool {
	for i := range c.lanes {
		if c.lanes[i].seenAt.Load() < int64(moment) {
			return false
		}
	}
	return true
}
