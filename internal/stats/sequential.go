package stats

import (
	"math"
	"sort"
	"sync"

	"gonum.org/v1/gonum/mathext"
)

// logEValue weighs k successes in n trials as evidence that the chance of success
// is above one half: the likelihood, averaged over all chances above one half,
// over the likelihood at one half. If the chance is at most one half, this ever
// reaches 1/alpha with probability at most alpha, however often one looks.
func logEValue(k, n int) float64 {
	successes, failures := float64(k+1), float64(n-k+1)
	aboveHalf := mathext.RegIncBeta(failures, successes, 0.5)
	return float64(n+1)*math.Ln2 + mathext.Lbeta(successes, failures) + math.Log(aboveHalf)
}

type quorumKey struct {
	n     int
	alpha float64
}

var quorums sync.Map

// Quorum is how many of n values must lie on one side of a bound to show, with
// error rate alpha, that their true median does. It is n+1 if n is too few.
func Quorum(n int, alpha float64) int {
	if k, known := quorums.Load(quorumKey{n, alpha}); known {
		return k.(int)
	}
	k := sort.Search(n+1, func(k int) bool { return 2*k > n && logEValue(k, n) >= -math.Log(alpha) })
	quorums.Store(quorumKey{n, alpha}, k)
	return k
}

// UpperBound is a bound on the true median of sorted ratios that holds at every
// sample size at once, with error rate alpha. It is +Inf for too few ratios.
func UpperBound(sorted []float64, alpha float64) float64 {
	if k := Quorum(len(sorted), alpha); k <= len(sorted) {
		return sorted[k-1]
	}
	return math.Inf(1)
}

// LowerBound mirrors UpperBound. It is 0 for too few ratios.
func LowerBound(sorted []float64, alpha float64) float64 {
	if k := Quorum(len(sorted), alpha); k <= len(sorted) {
		return sorted[len(sorted)-k]
	}
	return 0
}
