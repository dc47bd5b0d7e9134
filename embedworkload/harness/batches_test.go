package harness

import (
	"testing"
	"time"
)

func TestWhenBatchesAreEnough(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		count               int
		measured, afterNext time.Duration
		want                bool
	}{
		{30, 900 * ms, 1000 * ms, false},
		{400, 499 * ms, 600 * ms, false},
		{31, 500 * ms, 600 * ms, true},
		{2, 1500 * ms, 2001 * ms, true},
	} {
		if got := enoughBatches(c.count, c.measured, c.afterNext); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
