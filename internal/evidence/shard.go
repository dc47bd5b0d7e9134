package evidence

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/embedbench/embedbench/internal/catalog"
)

// SelectionDigest identifies a set of workload names, in any order.
func SelectionDigest(names []string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", slices.Sorted(slices.Values(names)))))
}

// Take deals the workloads out like cards, in an order that is the same on every
// machine, and returns this shard's hand.
func (s *Shard) Take(all []catalog.Workload) ([]catalog.Workload, error) {
	if s.Count > len(all) {
		return nil, fmt.Errorf("--shard: %d workloads cannot fill %d shards; use fewer", len(all), s.Count)
	}
	s.Selection = SelectionDigest(catalog.Names(all))
	var hand []catalog.Workload
	for i, w := range slices.SortedFunc(slices.Values(all), catalog.Compare) {
		if i%s.Count == s.Index-1 {
			hand = append(hand, w)
		}
	}
	return hand, nil
}
