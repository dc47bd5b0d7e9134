// Package schedule draws a run's random choices from its seed. Each is a hash of
// what it decides, so that `report` can draw it again in any later release.
package schedule

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/side"
)

// A Seed fixes the order of samples and the layouts of workers.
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

// Layout is the linker's -randlayout seed for one side in one round. It is never
// 0, which the linker takes for "off".
func (s Seed) Layout(of side.Side, round int) int64 {
	return int64(s.draw("layout", string(of), round)>>33) + 1
}

// Shuffle returns the items in the order of one round.
func Shuffle[T any](s Seed, round int, items []T, name func(T) string) []T {
	places := make(map[string]uint64, len(items))
	for _, item := range items {
		places[name(item)] = s.draw("order", name(item), round)
	}
	return slices.SortedFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(places[name(a)], places[name(b)]) })
}
