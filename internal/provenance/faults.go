package provenance

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/embedbench/embedbench/internal/side"
)

// Faults lists every failed provenance check of a pair of workers, so that one run shows them all.
type Faults []string

func (f *Faults) add(subject side.Side, what, expected, found string) {
	*f = append(*f, fmt.Sprintf("%s: %s\n      expected: %s\n      found:    %s", subject, what, cmp.Or(expected, "none"),
		cmp.Or(found, "none")))
}

func (f *Faults) expect(subject side.Side, what, expected, found string) {
	if expected != found {
		f.add(subject, what, expected, found)
	}
}

func (f Faults) err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

// Error lists every fault.
func (f Faults) Error() string {
	return "the workers' provenance does not hold; build both from clean checkouts with `embedbench build`, " +
		"and pass its --manifest\n  - " +
		strings.Join(f, "\n  - ")
}
