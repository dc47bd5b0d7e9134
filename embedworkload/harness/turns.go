package harness

import "github.com/embedbench/embedbench/embedworkload/system"

// A turnTimer times one measured interval, and cuts it into turns.
//
// A core's speed changes by tens of per cent within tens of milliseconds. Workers that take short turns on one core
// see the same changes, which then cancel in the ratio of their times.
type turnTimer struct {
	meter
	// ring is nil for a worker that runs alone.
	ring *ring
	// turnsLeft and unitsLeft count what comes after the running turn.
	turnsLeft, unitsLeft int
	together             bool
	// moveCode, if set, is called after every moveEvery turns.
	moveCode  func()
	moveEvery int
}

// newTurnTimer takes the worker's seat, if it has one, and returns once it holds the token.
func newTurnTimer(req Request) *turnTimer {
	inTurns := req.Seat != nil && req.Seat.Turns > 1
	t := &turnTimer{meter: meter{stopwatch: system.NewStopwatch(req.WaitClock, !inTurns)}}
	if req.Seat != nil {
		if req.Seat.MoveCodeEvery > 0 {
			t.moveCode, t.moveEvery = system.CodeMover(), req.Seat.MoveCodeEvery
		}
		t.ring, t.turnsLeft, t.together = joinRing(req.Seat.Index), req.Seat.Turns, req.Seat.Turns == 0
	}
	return t
}

// begin waits until the whole ring is ready, and then for this worker's first turn. units is how many calls of
// EndUnit the interval is expected to make.
func (t *turnTimer) begin(units int) {
	if t.ring == nil {
		return
	}
	t.ring.lap()
	if t.together {
		t.ring.pass()
		return
	}
	t.unitsLeft, unitHook.run = units, t.endTurn
	t.planTurn()
}

// planTurn gives the next turn an even share of the units that are left.
func (t *turnTimer) planTurn() {
	share := (t.unitsLeft + t.turnsLeft - 1) / t.turnsLeft
	t.turnsLeft--
	t.unitsLeft -= share
	unitHook.left = share
	if t.unitsLeft == 0 {
		unitHook.left = 0 // The last turn lasts until the work returns.
	}
}

// between runs untimed work between two parts of the interval. Its units belong to no turn.
func (t *turnTimer) between(work func()) {
	left := unitHook.left
	unitHook.left = 0
	work()
	unitHook.left = left
}

// timeBatch stages a batch and runs it as a part of the interval. It returns Run's checksum.
func (t *turnTimer) timeBatch(job Job, units int) (checksum uint64) {
	t.between(func() { job.stage(units) })
	t.time(func() { checksum = job.Run(units) })
	return checksum
}

func (t *turnTimer) endTurn() {
	if t.running {
		t.readStopwatch()
	}
	if t.moveCode != nil && t.turnsLeft%t.moveEvery == 0 {
		t.moveCode()
	}
	t.ring.lap()
	t.planTurn()
	if t.running {
		t.resume()
	}
}

// finish returns once every worker's interval is over, so that what this one does next disturbs nobody.
func (t *turnTimer) finish() {
	unitHook.left = 0
	t.stopwatch.Close()
	if t.ring == nil {
		return
	}
	if t.together {
		t.ring.await()
	}
	for range t.turnsLeft + 1 {
		t.ring.lap()
	}
	t.ring.pass()
}
