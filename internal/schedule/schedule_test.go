package schedule

import (
	"slices"
	"testing"

	"github.com/embedbench/embedbench/internal/side"
)

func TestCoinIsFairAndLayoutsAreFresh(t *testing.T) {
	first, layouts := 0, map[int64]bool{}
	for round := range 1000 {
		if Seed(1).Sides("w", round)[0] == side.Candidate {
			first++
		}
		layouts[Seed(1).Layout(side.Candidate, round)], layouts[Seed(1).Layout(side.Reference, round)] = true, true
	}
	if first < 440 || first > 560 || len(layouts) != 2000 || layouts[0] {
		t.Errorf("the candidate went first in %d of 1000 pairs; %d distinct layouts", first, len(layouts))
	}
}

func TestShuffleDependsOnTheSeedAlone(t *testing.T) {
	items, name := []string{"a", "b", "c", "d", "e", "f", "g", "h"}, func(s string) string { return s }
	one := Shuffle(1, 0, items, name)
	if !slices.Equal(one, Shuffle(1, 0, one, name)) || slices.Equal(one, Shuffle(2, 0, items, name)) || !slices.IsSorted(items) {
		t.Errorf("shuffled %v from %v", one, items)
	}
}
