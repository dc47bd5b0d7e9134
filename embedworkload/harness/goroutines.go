package harness

import (
	"bytes"
	"runtime"
	"time"
)

// A census counts the goroutines that are alive, by the function that started them.
type census map[string]int

func takeCensus() census {
	var stacks []byte
	for size := 1024 * runtime.NumGoroutine(); len(stacks) == cap(stacks); size *= 2 {
		stacks = make([]byte, size)
		stacks = stacks[:runtime.Stack(stacks, true)]
	}
	counts := census{}
	for line := range bytes.Lines(stacks) {
		if creator, ok := bytes.CutPrefix(line, []byte("created by ")); ok {
			function, _, _ := bytes.Cut(bytes.TrimSpace(creator), []byte(" in goroutine "))
			counts[string(function)]++
		}
	}
	return counts
}

// beyond counts the goroutines added since an earlier census. It counts by creator, so that a goroutine which has
// ended cannot hide a leak from another function.
func (c census) beyond(earlier census) (added int) {
	for function, count := range c {
		added += max(count-earlier[function], 0)
	}
	return added
}

// goroutineGrace is how long a goroutine may outlive its unit without counting as left running.
const goroutineGrace = 250 * time.Millisecond

// settledCensus waits for the goroutines beyond an earlier census to end, for about goroutineGrace.
func settledCensus(earlier census) census {
	for start, pause := time.Now(), time.Millisecond; ; pause *= 2 {
		runtime.Gosched()
		now := takeCensus()
		if now.beyond(earlier) == 0 || time.Since(start) >= goroutineGrace {
			return now
		}
		time.Sleep(pause)
	}
}
