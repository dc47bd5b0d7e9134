package lanes

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/embedbench/embedbench/embedworkload/abort"
)

func TestLanesRunAtOnceAndPassOnFailures(t *testing.T) {
	const count = 3
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(count))
	crew := NewCrew(false, false)
	for failing := range count {
		var arrived atomic.Int32
		err := func() (err error) {
			defer abort.Catch(&err)
			crew.Run(func(lane int) { // It would never end if the lanes ran one after another.
				for arrived.Add(1); arrived.Load() < count; {
					runtime.Gosched()
				}
				if lane == failing {
					abort.Failf("wrong")
				}
			})
			return nil
		}()
		if err == nil || err.Error() != "wrong" {
			t.Errorf("lane %d: got %v", failing, err)
		}
	}
}
