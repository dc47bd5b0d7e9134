package evidence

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
	var list []*Series
	for _, name := range "abcdefgh" {
		list = append(list, &Series{Name: string(name)})
	}
	before, one := slices.Clone(list), Seed(1).Shuffled(0, list)
	if !slices.Equal(one, Seed(1).Shuffled(0, one)) || slices.Equal(one, Seed(2).Shuffled(0, list)) || !slices.Equal(list, before) {
		t.Errorf("shuffled %v from %v", one, list)
	}
}
