package harness

import "sync"

// A pause is a function to call in the middle of a batch, when unitsLeft units remain.
type pause struct {
	unitsLeft int
	do        func()
}

// withPauses runs a batch of a job with Restarts set, and makes the pauses in order while the job's states are
// alive. If the job never calls EndUnit, the last pause comes after the batch, and the others before it.
func (j Job) withPauses(units int, pauses ...pause) uint64 {
	// EndUnit is not synchronized, so parallel goroutines can lose counts. Spare units make up for that.
	spareUnits := 1 + units/256
	unit := j.warmUp(spareUnits + 1)
	units += spareUnits
	endsLeft := unit.endsIn(units) - spareUnits + 1
	pauseWhile := func(due func() bool) {
		for ; len(pauses) > 0 && due(); pauses = pauses[1:] {
			pauses[0].do()
		}
	}
	pauseWhile(func() bool { return unit.ends == 0 && len(pauses) > 1 })
	var others sync.Mutex // The batch's other goroutines stop at their next unit.
	unitHook.left, unitHook.run = 1, func() {
		unitHook.left = 1
		others.Lock()
		defer others.Unlock()
		endsLeft--
		pauseWhile(func() bool { return float64(endsLeft) <= float64(pauses[0].unitsLeft)*min(unit.ends, 1) })
	}
	checksum := j.Exercise(units)
	unitHook.left = 0
	pauseWhile(func() bool { return true })
	return checksum
}
