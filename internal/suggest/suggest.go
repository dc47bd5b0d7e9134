// Package suggest builds "did you mean" errors for unknown names.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown returns an error for an unknown name, such as of the kind "metric". It suggests the nearest known names.
func Unknown[S ~string](kind string, name S, known []S) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q", kind, name)
	}
	typed := strings.ToLower(string(name[:min(len(name), 100)]))
	distance := func(s S) int { return levenshtein.ComputeDistance(typed, strings.ToLower(string(s))) }
	nearest := slices.MinFunc(known, func(a, b S) int { return cmp.Compare(distance(a), distance(b)) })
	if len(known) <= 8 && 2*distance(nearest) > len(typed) {
		return fmt.Errorf("unknown %s %q; use one of %q", kind, name, known)
	}
	return fmt.Errorf("unknown %s %q; did you mean %q?", kind, name, nearest)
}

// Check is nil if name is among the known ones, and Unknown otherwise.
func Check[S ~string](kind string, name S, known []S) error {
	if slices.Contains(known, name) {
		return nil
	}
	return Unknown(kind, name, known)
}

// IsNear reports whether name, in lower case, is within two edits of a known name.
func IsNear(name string, known []string) bool {
	return slices.ContainsFunc(known, func(k string) bool { return levenshtein.ComputeDistance(strings.ToLower(name), k) <= 2 })
}
