package service

import (
	"fmt"
	"slices"
	"testing"
)

var prices = map[string]int{"tea": 250, "cup": 900}

func newPricer(tb testing.TB) *Pricer {
	pricer, err := New(prices)
	if err != nil {
		tb.Fatal(err)
	}
	return pricer
}

func TestTotal(t *testing.T) {
	pricer := newPricer(t)
	defer pricer.Close()
	if cents, err := pricer.Total(t.Context(), []Line{{"tea", 10}, {"cup", 2}}); cents != 4050 || err != nil {
		t.Errorf("got %d and %v, want 4050", cents, err)
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		newPricer(b).Close()
	}
}

func BenchmarkTotal(b *testing.B) {
	pricer := newPricer(b)
	defer pricer.Close()
	for _, lines := range []int{1, 100} {
		b.Run(fmt.Sprint("lines=", lines), func(b *testing.B) {
			order := slices.Repeat([]Line{{"tea", 12}}, lines)
			for b.Loop() {
				if _, err := pricer.Total(b.Context(), order); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lines), "ns/line")
		})
	}
}
