package harness

import (
	"math/rand/v2"
	"runtime"
	"testing"
)

func TestStretchesCoverEveryUnitOnceAndEverDeeper(t *testing.T) {
	spreading = true
	defer func() { spreading = false }()
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		units, shortest := 1+random.IntN(5000), 1+random.IntN(300)
		next, depth, count := 0, 0, 0
		InStretches(units, shortest, func(from, to int) {
			now := runtime.Callers(0, make([]uintptr, 128))
			if from != next || to-from < min(shortest, units) || now <= depth {
				t.Fatalf("%d units by %d: %d to %d at depth %d follows %d at depth %d", units, shortest, from, to, now, next, depth)
			}
			next, depth, count = to, now, count+1
		})
		if next != units || units >= shortest*pageFrames && count != pageFrames {
			t.Fatalf("%d units by %d: %d stretches end at %d", units, shortest, count, next)
		}
	}
}
