package lanes

import (
	"cmp"
	"slices"
	"time"
)

// A part is one lane's share of a round.
type part struct {
	// began is when its work began. A lane that was seen on its core can still lose it just before that.
	began time.Duration
	// net is its wall time without the wait for a core. cpu is 0 if the system has no clock for a thread.
	net, cpu time.Duration
	// heldUp is set if the machine kept it off its core for long, and slept if it gave the core up itself.
	heldUp, slept bool
	// moved is set if it ended on another thread, whose clocks tell nothing. Its times are then its whole wall time.
	moved bool
	err   error
}

// A Round is what one run of the work on every lane took.
type Round struct {
	// net is the mean of the lanes' wall times, and cpu the sum of their CPU times.
	net, cpu time.Duration
	// together is set if enough lanes began at once, and undisturbed if the machine held none up after that.
	// A lane that is held up leaves the others nothing to contend for, or keeps them waiting for its lock.
	together, undisturbed bool
	// blocked is how many lanes went to sleep, as a share of those that one lock would put to sleep.
	blocked float64
}

// roundOf adds up the lanes' parts, and sorts them. In a disturbed round, time spent blocked is the machine's doing, and
// does not count.
func roundOf(parts []part) Round {
	r := Round{together: beganTogether(parts) && !lostTrack(parts)}
	r.undisturbed = r.together
	for _, p := range parts {
		r.net, r.cpu, r.undisturbed = r.net+p.net, r.cpu+p.cpu, r.undisturbed && !p.heldUp
		if p.slept {
			r.blocked = min(r.blocked+1/float64(len(parts)-1), 1)
		}
	}
	if !r.undisturbed && r.cpu > 0 {
		r.net = r.cpu
	}
	r.net /= time.Duration(len(parts))
	return r
}

// beganTogether reports whether half of the lanes, and at least two, began at once. Of many cores, one is always busy.
func beganTogether(parts []part) bool {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.began, b.began) })
	enough := max(2, len(parts)/2)
	for first, last := range parts[enough-1:] {
		if last.began-parts[first].began <= beginWithin {
			return true
		}
	}
	return false
}

// lostTrack reports whether a lane that moved took so much longer than another that its times may hide a wait for a core.
func lostTrack(parts []part) bool {
	quickest := slices.MinFunc(parts, func(a, b part) int { return cmp.Compare(a.net, b.net) }).net
	return slices.ContainsFunc(parts, func(p part) bool { return p.moved && p.net > quickest+longWait })
}

// A Tally adds up rounds of equal work.
type Tally struct{ all, together, undisturbed total }

type total struct{ rounds, blocked, net, cpu float64 }

func (t *total) add(r Round) {
	t.rounds, t.net, t.cpu = t.rounds+1, t.net+float64(r.net), t.cpu+float64(r.cpu)
	t.blocked += r.blocked
}

// Add counts a round.
func (t *Tally) Add(r Round) {
	t.all.add(r)
	if r.together {
		t.together.add(r)
	}
	if r.undisturbed {
		t.undisturbed.add(r)
	}
}

// Unseen is the share of contention that the machine may have hidden, from 0 to 1. It is 1 if no round started together.
// Otherwise it counts the lanes that were blocked in a disturbed round: one that sleeps can lose its core to other programs.
func (t Tally) Unseen() float64 {
	if t.together.rounds == 0 {
		return min(t.all.rounds, 1)
	}
	return (t.together.blocked - t.undisturbed.blocked) / t.together.rounds
}

// Times returns the wall and CPU time of all rounds, undiluted by those in which the lanes did not meet. The CPU time is
// at the pace of the rounds that started together. The undisturbed ones give the wall time for each second of that.
func (t Tally) Times() (net, cpu time.Duration) {
	paced := t.all
	if t.together.rounds > 0 {
		scale := t.all.rounds / t.together.rounds
		paced.net, paced.cpu = scale*t.together.net, scale*t.together.cpu
	}
	if t.undisturbed.cpu > 0 {
		paced.net = paced.cpu * t.undisturbed.net / t.undisturbed.cpu
	}
	return time.Duration(paced.net), time.Duration(paced.cpu)
}
