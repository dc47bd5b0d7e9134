package lanes

import "time"

// A part is one lane's share of a round.
type part struct {
	// net is its wall time without the wait for a core. cpu is 0 if the system has no clock for a thread.
	net, cpu time.Duration
	// heldUp is set if the machine kept it off its core for long.
	heldUp bool
	err    error
}

// A Round is what one run of the work on every lane took.
type Round struct {
	// net is the mean of the lanes' wall times, and cpu the sum of their CPU times.
	net, cpu time.Duration
	// together is set if all lanes were on their cores at its start.
	together bool
}

// roundOf adds up the lanes' parts. Time that a lane was blocked counts, unless some lane was held up: the others may
// then have been waiting for a lock that it held, which is the machine's doing and not the engine's.
func roundOf(parts []part, together bool) Round {
	r, heldUp := Round{together: together}, !together
	for _, p := range parts {
		r.net, r.cpu, heldUp = r.net+p.net, r.cpu+p.cpu, heldUp || p.heldUp
	}
	if heldUp && r.cpu > 0 {
		r.net = r.cpu
	}
	r.net /= time.Duration(len(parts))
	return r
}

// A Tally adds up rounds of equal work.
type Tally struct{ all, together total }

type total struct{ rounds, net, cpu time.Duration }

func (t *total) add(r Round) { t.rounds, t.net, t.cpu = t.rounds+1, t.net+r.net, t.cpu+r.cpu }

// Add counts a round.
func (t *Tally) Add(r Round) {
	t.all.add(r)
	if r.together {
		t.together.add(r)
	}
}

// IsApart reports whether there were rounds, but none that started together. Their times then show no contention.
func (t Tally) IsApart() bool { return t.all.rounds > 0 && t.together.rounds == 0 }

// Times returns the wall and CPU time of all rounds, at the pace of those that started together. The others would
// dilute contention. Whether a round starts together is settled before its work begins, so the engine has no say in it.
func (t Tally) Times() (net, cpu time.Duration) {
	if t.together.rounds == 0 {
		return t.all.net, t.all.cpu
	}
	return t.together.net * t.all.rounds / t.together.rounds, t.together.cpu * t.all.rounds / t.together.rounds
}
