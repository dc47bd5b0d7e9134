package harness

import (
	"cmp"
	"runtime"
	"time"

	"github.com/embedbench/embedbench/embedworkload/allocs"
	"github.com/embedbench/embedbench/embedworkload/lanes"
	"github.com/embedbench/embedbench/embedworkload/system"
)

// A cost is what the timed parts of an interval have used.
type cost struct {
	// wall adds up the worker's own turns, and wait the part of them that it was kept off its core.
	wall, wait time.Duration
	// cpu is the process's CPU time while the timer ran, and stoppedCPU that while the job had stopped it.
	cpu, stoppedCPU time.Duration
	made            allocs.Count
	// lanes has the rounds of [InParallel]. If there were any, their times replace the process's.
	lanes lanes.Tally
}

// net is the wall time without the wait for a core.
func (c cost) net() time.Duration {
	ofLanes, _ := c.lanes.Times()
	return cmp.Or(ofLanes, c.wall-c.wait)
}

// A meter adds up the cost of a measured interval. It does not allocate.
type meter struct {
	cost
	stopwatch *system.Stopwatch
	running   bool
	// heapRate is the runtime.MemProfileRate while the timer runs.
	heapRate int

	// earlier is the cost of the batches before this one.
	earlier cost
	// madeAt is the allocation count at the latest start, and cpuAt the CPU time at the latest start or stop.
	madeAt allocs.Count
	cpuAt  time.Duration
}

// time runs a part of the interval.
func (m *meter) time(work func()) {
	m.earlier, jobTimer = m.cost, m
	m.start()
	work()
	m.stopTimer()
	jobTimer = nil
}

// start and stop read the allocation counters outside the stopwatch, as that stops the world.
func (m *meter) start() {
	m.running, m.madeAt = true, allocs.SoFar()
	runtime.MemProfileRate = m.heapRate
	m.stopwatch.NoteWaits()
	m.cpuAt = system.CPUTime()
	m.stopwatch.StartClocks()
}

func (m *meter) stop() {
	m.readStopwatch()
	runtime.MemProfileRate = 0
	now := system.CPUTime()
	m.cpu += now - m.cpuAt
	m.running, m.cpuAt = false, now
	made := allocs.Since(m.madeAt)
	m.made.Objects += made.Objects
	m.made.Bytes += made.Bytes
}

// resume starts the stopwatch again after a reading.
func (m *meter) resume() {
	m.stopwatch.NoteWaits()
	m.stopwatch.StartClocks()
}

func (m *meter) readStopwatch() {
	// With one P, other goroutines run only when this one lets them. Their work,
	// the collector's included, belongs in the turn that caused it.
	runtime.Gosched()
	wall, wait := m.stopwatch.Read()
	m.wall += wall
	m.wait += wait
}

// report puts the times into a reply.
func (m *meter) report(reply *Reply) {
	wall := max(m.wall, m.net())
	_, laneCPU := m.lanes.Times()
	reply.WallNS, reply.WaitNS = int64(wall), int64(wall-m.net())
	reply.CPUNS, reply.Unseen = int64(laneCPU), m.lanes.Unseen()
	reply.TimedCPU, reply.UntimedNS = m.cpu, int64(m.stoppedCPU)
}

func (m *meter) stopTimer() {
	if m.running {
		m.stop()
	}
}

func (m *meter) startTimer() {
	if !m.running {
		stoppedAt := m.cpuAt
		m.start()
		m.stoppedCPU += m.cpuAt - stoppedAt
	}
}

func (m *meter) resetTimer() {
	m.cost = m.earlier
	if m.running {
		m.start()
	} else {
		m.cpuAt = system.CPUTime()
	}
}

// elapsed is the running batch's wall time so far, without any wait for a turn or a core.
func (m *meter) elapsed() time.Duration {
	if m.running {
		m.readStopwatch()
		m.resume()
	}
	return m.net() - m.earlier.net()
}
