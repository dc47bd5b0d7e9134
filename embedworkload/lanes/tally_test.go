package lanes

import "testing"

func TestBlockedTimeCountsUnlessALaneWasHeldUp(t *testing.T) {
	working, blocked := part{net: 100, cpu: 100}, part{net: 300, cpu: 120}
	for name, c := range map[string]struct {
		parts []part
		want  Round
	}{
		"a lock":           {[]part{working, blocked}, Round{200, 220, true}},
		"a preempted lane": {[]part{{net: 100, cpu: 100, heldUp: true}, blocked}, Round{110, 220, true}},
		"a late lane":      {[]part{working, blocked}, Round{110, 220, false}},
		"no thread clock":  {[]part{{net: 100, heldUp: true}, {net: 300}}, Round{200, 0, true}},
	} {
		if got := roundOf(c.parts, c.want.together); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestRoundsThatStartApartDoNotDiluteContention(t *testing.T) {
	var tally Tally
	if tally.IsApart() {
		t.Error("a tally of no rounds must not be apart")
	}
	for range 3 {
		tally.Add(Round{100, 200, false})
	}
	if net, cpu := tally.Times(); net != 300 || cpu != 600 || !tally.IsApart() {
		t.Errorf("apart: got %d and %d from %+v", net, cpu, tally)
	}
	tally.Add(Round{150, 220, true})
	if net, cpu := tally.Times(); net != 600 || cpu != 880 || tally.IsApart() {
		t.Errorf("once together: got %d and %d from %+v", net, cpu, tally)
	}
}
