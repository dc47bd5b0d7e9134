package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// priorWeight is how many degrees of freedom the expected noise counts for.
const priorWeight = 2

// FewRatios estimates a ratio from a sample too small to give a reliable variance. The sample
// variance is pooled with an expected one, as in a moderated t-test.
type FewRatios struct {
	count float64
	// logMean is the mean of the ratios' logarithms, and logError its standard error.
	logMean, logError float64
}

// NewFewRatios takes at least one ratio, and the standard deviation that is expected of a ratio's logarithm.
func NewFewRatios(ratios []float64, expectedNoise float64) FewRatios {
	const maxRatio = 1e6 // Ratios are clamped, so that 0 and +Inf have finite logarithms.
	logs, n := make([]float64, len(ratios)), float64(len(ratios))
	for i, ratio := range ratios {
		logs[i] = math.Log(min(max(ratio, 1/maxRatio), maxRatio))
	}
	mean, variance := stat.PopMeanVariance(logs, nil)
	if sorted := Sorted(ratios); sorted[0] == sorted[len(sorted)-1] {
		mean = math.Log(sorted[0])
	}
	pooled := (priorWeight*expectedNoise*expectedNoise + n*max(variance, 0)) / (priorWeight + n - 1)
	return FewRatios{n, mean, math.Sqrt(pooled / n)}
}

// Mean is the geometric mean.
func (f FewRatios) Mean() float64 { return math.Exp(f.logMean) }

// UpperBound is an upper confidence bound at error rate alpha. It assumes one look, and about the expected noise.
func (f FewRatios) UpperBound(alpha float64) float64 {
	return math.Exp(f.logMean + distuv.UnitNormal.Quantile(1-alpha)*f.logError)
}

// StrictBounds are anytime-valid bounds, each at error rate alpha. They use Student's t, to allow for extra noise.
// One ratio gives 0 and +Inf. The look at n ratios spends alpha/(n(n-1)), which adds up to alpha.
func (f FewRatios) StrictBounds(alpha float64) (low, high float64) {
	if f.count < 2 {
		return 0, math.Inf(1)
	}
	t := distuv.StudentsT{Sigma: 1, Nu: priorWeight + f.count - 1}.Quantile(1 - alpha/(f.count*(f.count-1)))
	return math.Exp(f.logMean - t*f.logError), math.Exp(f.logMean + t*f.logError)
}
