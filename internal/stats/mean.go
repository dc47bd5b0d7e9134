package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// criticalT is the value that a one-sided t statistic of n observations must reach,
// at error rate alpha, when it may be looked at after every observation. It is +Inf
// if n is too few.
//
// This is the sequential t-test with a Gaussian mixture over the effect size, from
// H. Wang and A. Ramdas, "Anytime-valid t-tests and confidence sequences for Gaussian
// means with unknown variance" (arXiv:2310.03722). With a unit mixture, and s the sum
// and v the sum of squares of the observations, its two-sided e-value is
//
//	(1 - s²/((n+1)v))^(-n/2) / √(n+1)
//
// The one-sided e-value is at least twice that, less 1.
func criticalT(count int, alpha float64) float64 {
	n, threshold := float64(count), (1/alpha+1)/2
	// share is s²/v where the e-value reaches the threshold. It is at most n.
	share := (n + 1) * (1 - math.Pow(threshold*math.Sqrt(n+1), -2/n))
	if count < 2 || share >= n {
		return math.Inf(1)
	}
	return math.Sqrt(share * (n - 1) / (n - share))
}

// MeanRatio is the ratio of the sums of two lists of non-negative amounts, as Ratio defines it.
func MeanRatio(candidate, reference []float64) float64 {
	return Ratio(floats.Sum(candidate), floats.Sum(reference))
}

// MeanRatioBounds bounds the true ratio of the means of paired, non-negative amounts.
// Each bound holds at every sample size at once, with error rate alpha: exactly for
// normal noise, and approximately for other noise of finite variance. Too few pairs,
// or amounts that cannot be told from 0, give 0 and +Inf.
//
// The bounds are Fieller's: the ratios r at which a t-test of the differences
// candidate - r × reference just fails to tell their mean from 0.
func MeanRatioBounds(candidate, reference []float64, alpha float64) (low, high float64) {
	ratio, t := MeanRatio(candidate, reference), criticalT(len(candidate), alpha)
	switch {
	case math.IsInf(t, 1):
		return 0, math.Inf(1)
	case math.IsInf(ratio, 1):
		// Over a reference of 0, the only question is whether the candidate is above 0.
		if mean, deviation := stat.MeanStdDev(candidate, nil); mean > t*stat.StdErr(deviation, float64(len(candidate))) {
			return ratio, ratio
		}
		return 0, ratio
	case floats.Sum(candidate) == 0:
		return ratio, ratio
	}
	residuals := floats.AddScaledTo(make([]float64, len(candidate)), candidate, -ratio, reference)
	mean, variance := stat.MeanVariance(reference, nil)
	// A bound lies at ratio+d, where a·d² + 2b·d + c = 0.
	scale := t * t / float64(len(candidate))
	a := mean*mean - scale*variance
	b := scale * stat.Covariance(residuals, reference, nil)
	c := -scale * stat.Variance(residuals, nil)
	if a <= 0 {
		return 0, math.Inf(1)
	}
	root := math.Sqrt(max(b*b-a*c, 0))
	return max(ratio+(-b-root)/a, 0), ratio + (-b+root)/a
}

// HodgesLehmann estimates the centre of ratios: the median of the geometric means of
// every two of them. It is nearly as precise as a mean under normal noise, and a few
// wild ratios do not move it. If any ratio is 0 or +Inf, it is their median.
func HodgesLehmann(ratios []float64) float64 {
	means := make([]float64, 0, len(ratios)*(len(ratios)+1)/2)
	for i, a := range ratios {
		if a == 0 || math.IsInf(a, 1) {
			return Median(ratios)
		}
		for _, b := range ratios[i:] {
			means = append(means, math.Sqrt(a*b))
		}
	}
	return Median(means)
}

// LogError approximates the standard error of the logarithm of HodgesLehmann, for positive, finite ratios.
// It uses their median absolute deviation, so a few outliers do not widen it.
func LogError(ratios []float64) float64 {
	centre, deviations := Median(ratios), make([]float64, len(ratios))
	for i, ratio := range ratios {
		deviations[i] = math.Abs(math.Log(ratio / centre))
	}
	const deviationsPerMAD = 1.4826 // For normal noise.
	return deviationsPerMAD * Median(deviations) / math.Sqrt(float64(max(len(ratios), 1)))
}
