package stats

import (
	"math"
	"sort"
	"sync"

	"gonum.org/v1/gonum/mathext"
)

// This file is an anytime-valid sign test. Its e-value is a likelihood ratio, mixed
// over a uniform prior. By Ville's inequality, if the null hypothesis is true, the
// e-value ever reaches 1/alpha with probability at most alpha, however often one looks.
// It needs independent values, and assumes nothing about their distribution.

// logEValue is the log e-value of k successes in n trials, for the alternative that P(success) is above one half.
func logEValue(k, n int) float64 {
	successes, failures := float64(k+1), float64(n-k+1)
	aboveHalf := mathext.RegIncBeta(failures, successes, 0.5)
	return float64(n+1)*math.Ln2 + mathext.Lbeta(successes, failures) + math.Log(aboveHalf)
}

type quorumKey struct {
	n     int
	alpha float64
}

// quorums caches the results of Quorum, since every cell asks for the same ones.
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

// MedianBounds bounds the true median of ratios, given in rising order. Each bound
// holds at every sample size at once, with error rate alpha. Too few ratios give 0 and +Inf.
func MedianBounds(sorted []float64, alpha float64) (low, high float64) {
	k := Quorum(len(sorted), alpha)
	if k > len(sorted) {
		return 0, math.Inf(1)
	}
	return sorted[len(sorted)-k], sorted[k-1]
}
