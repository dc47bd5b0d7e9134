package collect

import "testing"

func TestSentinelSeesABurstAndGetsUsedToALastingChange(t *testing.T) {
	s := &sentinel{}
	lostIn := func(probes int, took float64) float64 {
		before := s.look()
		for range probes {
			s.note(took)
		}
		return s.lostSince(before)
	}
	lostIn(500, 100)
	if calm, burst := lostIn(50, 105), lostIn(20, 200); calm != 0 || burst != 0.5 {
		t.Errorf("lost %v when calm, and %v at half speed", calm, burst)
	}
	lostIn(probeHistory, 200)
	if lost := lostIn(50, 200); lost != 0 {
		t.Errorf("lost %v at the new usual speed", lost)
	}
}
