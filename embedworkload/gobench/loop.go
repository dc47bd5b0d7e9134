package gobench

import (
	"time"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
)

// A loop adapts a benchmark that uses b.Loop to a harness.Job. The function is called once, as under go test, and
// waits inside b.Loop between batches. The harness runs on a goroutine of its own meanwhile.
type loop struct {
	// batches brings the iterations of each batch. It is closed when the harness has ended.
	batches chan int
	// ran gets a value at the end of each batch. It is closed when the function has returned.
	ran     chan struct{}
	running bool
	// elapsed is the time of all the batches that have ended.
	elapsed time.Duration
}

func startLoop(serve func(harness.Job)) *loop {
	l := &loop{batches: make(chan int), ran: make(chan struct{})}
	go func() {
		defer close(l.batches)
		serve(harness.Job{GC: harness.GCAutomatic, Run: l.run})
	}()
	return l
}

func (l *loop) run(iterations int) uint64 {
	start := time.Now()
	l.batches <- iterations
	if _, inLoop := <-l.ran; !inLoop {
		abort.Failf("the benchmark left its loop while b.Loop was true; take the break or return out of its loop")
	}
	elapsed, measured := harness.Elapsed()
	if !measured {
		elapsed = time.Since(start)
	}
	l.elapsed += elapsed
	return 0
}

// nextBatch ends the running batch, if there is one, and waits for the next. It returns 0 if there is none.
func (l *loop) nextBatch() (iterations int) {
	if l.running {
		l.ran <- struct{}{}
	}
	iterations, l.running = <-l.batches
	return iterations
}

// finish waits for the harness to end, once the function has returned.
func (l *loop) finish() {
	close(l.ran)
	<-l.batches
}
