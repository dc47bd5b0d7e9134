package cause

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/pprof/profile"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
)

// cpuProfiles are eight pairs, in which each function gets about so many ticks, and a layout moves that by a tenth.
func cpuProfiles(random *rand.Rand, ticks side.Pair[map[string]float64]) (pairs []side.Pair[Profile]) {
	for range 8 {
		pairs = append(pairs, side.Map(ticks, func(byFunction map[string]float64) Profile {
			p := Profile{Profile: &profile.Profile{SampleType: []*profile.ValueType{{Type: "cpu"}}}, Units: 1, tick: 1}
			for _, name := range []string{"a", "b", "c", "d", "new"} {
				if mean := byFunction[name] * (1 + 0.1*random.NormFloat64()); mean > 0 {
					line := profile.Line{Function: &profile.Function{Name: neutralPackage + "/" + name, Filename: "vm.go"}}
					p.Sample = append(p.Sample, &profile.Sample{
						Location: []*profile.Location{{Line: []profile.Line{line}}},
						Value:    []int64{int64(distuv.Poisson{Lambda: mean, Src: random}.Rand())},
					})
				}
			}
			return p
		}))
	}
	return pairs
}

func TestCausesAreShownAndFitTheMeasuredDifference(t *testing.T) {
	const runs = 300
	reference := map[string]float64{"a": 30, "b": 25, "c": 15, "d": 10}
	for name, c := range map[string]struct {
		candidate  map[string]float64
		leastFound int
	}{
		"a new function":   {map[string]float64{"a": 30, "b": 25, "c": 15, "d": 10, "new": 14}, runs * 9 / 10},
		"a slower rewrite": {map[string]float64{"b": 25, "c": 15, "d": 10, "new": 44}, runs * 9 / 10},
		"noise alone":      {reference, 0},
	} {
		random, found, wrong := rand.New(rand.NewPCG(1, 1)), 0, 0
		for range runs {
			total := 0.0
			pairs := cpuProfiles(random, side.Pair[map[string]float64]{Candidate: c.candidate, Reference: reference})
			for _, cause := range Extra("w", metric.CPU, pairs, 0.17, 3) {
				total += *cause.Share
				if cause.Function == "new" {
					found++
				} else {
					wrong++
				}
			}
			if total > math.Nextafter(0.17, 1)+1e-12 {
				t.Fatalf("%s: the causes of 17%% add up to %v", name, total)
			}
		}
		if found < c.leastFound || wrong > runs/100 {
			t.Errorf("%s: in %d runs, %d right causes and %d wrong ones", name, runs, found, wrong)
		}
	}
}

func TestSetUpIsACauseOfItsOwn(t *testing.T) {
	random, units := rand.New(rand.NewPCG(1, 1)), map[string]float64{"a": 300, "b": 200}
	pairs := cpuProfiles(random, side.Pair[map[string]float64]{Candidate: units, Reference: units})
	setUps := cpuProfiles(random, side.Pair[map[string]float64]{
		Candidate: map[string]float64{"a": 400}, Reference: map[string]float64{"a": 100},
	})
	for i := range pairs {
		for _, of := range side.Both {
			*pairs[i].At(of) = pairs[i].Of(of).WithSetUp(setUps[i].Of(of))
		}
	}
	for measured, want := range map[float64]float64{0.2: 0.2, 2: 0.5} {
		causes := Extra("w", metric.CPU, pairs, measured, 3)
		if len(causes) != 1 || causes[0].Function != "a" || !causes[0].SetUp || math.Abs(*causes[0].Share/want-1) > 0.2 {
			t.Errorf("the causes of %v: %+v", measured, causes)
		}
	}
}

func TestHostFunctions(t *testing.T) {
	for name, want := range map[string]string{
		"shop.Total":                                    "shop.Total",
		"shop_test.BenchmarkTotal.func1":                "shop_test.BenchmarkTotal.func1",
		"shop/internal/rules.(*Set).Match":              "rules.(*Set).Match",
		"example.com/cache/v2.(*Store).Get":             "cache.(*Store).Get",
		"example.com/fn.Map[go.shape.*example.com/a.T]": "fn.Map[go.shape.*example.com/a.T]",
		"strings.Repeat":                                "",
		"encoding/json.Marshal":                         "",
		"math/rand/v2.IntN":                             "",
		"slices.Sort[example.com/a.T]":                  "",
	} {
		if got, ok := (Profile{hostModule: "shop"}).hostFunction(name); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %q, %v", name, got, ok)
		}
	}
}
