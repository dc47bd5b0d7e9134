package evidence

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/side"
)

// A Seed fixes the order of samples and the layouts of workers. Each choice is a hash of the seed
// and the thing chosen, so that `report` can reproduce it in any later release.
type Seed uint64

func (s Seed) draw(purpose, subject string, round int) uint64 {
	digest := sha256.Sum256(fmt.Appendf(nil, "%d/%s/%s/%d", s, purpose, subject, round))
	return binary.BigEndian.Uint64(digest[:])
}

// Sides is the order of the two samples in a workload's pair.
func (s Seed) Sides(workload string, round int) [2]side.Side {
	first := side.Both[s.draw("coin", workload, round)%2]
	return [2]side.Side{first, first.Other()}
}

// Layout is the linker's -randlayout seed for one side's layout of that number. It is never
// 0, which the linker takes for "off".
func (s Seed) Layout(of side.Side, number int) int64 {
	return int64(s.draw("layout", string(of), number)>>33) + 1
}

// Shuffled returns the series in the order of one round, and leaves the list as it is.
func (s Seed) Shuffled(round int, list []*Series) []*Series {
	places := make(map[*Series]uint64, len(list))
	for _, series := range list {
		places[series] = s.draw("order", series.Name, round)
	}
	return slices.SortedFunc(slices.Values(list), func(a, b *Series) int { return cmp.Compare(places[a], places[b]) })
}
