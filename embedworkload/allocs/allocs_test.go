package allocs_test

import (
	"fmt"
	"testing"

	"github.com/embedbench/embedbench/embedworkload/allocs"
)

var sink *[64]byte

// making returns a function that allocates counts[0] objects in its first call, and so on.
func making(counts ...int) func() {
	call := 0
	return func() {
		for range counts[call] {
			sink = new([64]byte)
		}
		call++
	}
}

func TestLeastIgnoresWarmUpAndStrays(t *testing.T) {
	if got := allocs.Least(5, making(9, 1, 0, 0, 0, 2)); got != (allocs.Count{}) {
		t.Errorf("strays counted: %+v", got)
	}
	if got := allocs.Least(5, making(0, 2, 1, 1, 1, 3)); got != (allocs.Count{Objects: 1, Bytes: 64}) {
		t.Errorf("one allocation in every run gives %+v", got)
	}
}

func TestCompareAlternatesAndTakesTheLowerMiddle(t *testing.T) {
	order := make([]byte, 0, 16)
	a, b := making(99, 50, 3, 3, 3, 50, 50), making(0, 7, 7, 7, 7, 7, 7)
	ofA, ofB := allocs.Compare(6, func() { order = append(order, 'a'); a() }, func() { order = append(order, 'b'); b() })
	// The lower middle of a is its largest small count, which a stray allocation may raise a little.
	if ofA.Objects < 3 || ofA.Objects > 20 || ofB != (allocs.Count{Objects: 7, Bytes: 448}) || string(order) != "ababababababab" {
		t.Errorf("a %+v, b %+v, order %s", ofA, ofB, order)
	}
}

func TestMeasuringAllocatesNothing(t *testing.T) {
	idle := func() {}
	if got := allocs.Least(5, func() { allocs.Least(3, idle); allocs.Compare(64, idle, idle) }); got != (allocs.Count{}) {
		t.Errorf("measuring allocated %+v", got)
	}
}

func TestNoRunsPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("0 runs claimed a count")
		}
	}()
	allocs.Least(0, func() {})
}

func ExampleLeast() {
	fmt.Printf("%+v\n", allocs.Least(5, func() { sink = new([64]byte) }))
	// Output: {Objects:1 Bytes:64}
}
