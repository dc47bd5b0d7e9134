package lanes

import (
	"testing"
	"time"
)

func TestTallyShowsALockHoweverFewRoundsMeet(t *testing.T) {
	working, blocked, heldUp := part{net: 100, cpu: 100}, part{net: 340, cpu: 120, slept: true}, part{net: 100, cpu: 100, heldUp: true}
	var (
		locked    = roundOf([]part{working, blocked})
		preempted = roundOf([]part{heldUp, blocked})
		late      = roundOf([]part{working, {began: time.Millisecond, net: 100, cpu: 100}})
		noClock   = roundOf([]part{{net: 100}, {net: 300}})
	)
	for name, c := range map[string]struct {
		rounds   []Round
		net, cpu time.Duration
		unseen   float64
	}{
		"no round":                  {},
		"a lock":                    {rounds: []Round{locked, locked}, net: 440, cpu: 440},
		"one round that met":        {rounds: []Round{late, locked, late}, net: 660, cpu: 660},
		"one that was undisturbed":  {rounds: []Round{preempted, locked}, net: 440, cpu: 440, unseen: 0.5},
		"blocked by a held-up lane": {rounds: []Round{preempted}, net: 110, cpu: 220, unseen: 1},
		"none that met":             {rounds: []Round{late, late}, net: 200, cpu: 400, unseen: 1},
		"held up without a lock":    {rounds: []Round{roundOf([]part{heldUp, working})}, net: 100, cpu: 200},
		"a lane that moved":         {rounds: []Round{roundOf([]part{working, {net: 300, cpu: 300, moved: true}})}, net: 200, cpu: 400},
		"one that moved, and was lost": {
			rounds: []Round{roundOf([]part{working, {net: 2 * longWait, cpu: 2 * longWait, moved: true}}), locked}, net: 440, cpu: 440,
		},
		"no clock for a thread": {rounds: []Round{noClock, noClock}, net: 400},
	} {
		var tally Tally
		for _, r := range c.rounds {
			tally.Add(r)
		}
		if net, cpu := tally.Times(); net != c.net || cpu != c.cpu || tally.Unseen() != c.unseen {
			t.Errorf("%s: got %d and %d, unseen %g", name, net, cpu, tally.Unseen())
		}
	}
}

func TestAFewStragglersAmongManyLanesHideLittle(t *testing.T) {
	for stragglers, want := range map[int]float64{0: 0, 4: 4.0 / 64, 40: 1} {
		parts := make([]part, 65)
		for i := range stragglers {
			parts[i] = part{began: time.Duration(1+i) * time.Millisecond, heldUp: true, slept: true}
		}
		var tally Tally
		if tally.Add(roundOf(parts)); tally.Unseen() != want {
			t.Errorf("%d stragglers: got %g, want %g", stragglers, tally.Unseen(), want)
		}
	}
}
