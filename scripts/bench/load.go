package main

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// underLoad runs f while one thread for each CPU copies memory in bursts: 50 to
// 350 ms on, then as long off, at random.
func underLoad(seed uint64, f func()) {
	var stop atomic.Bool
	var threads sync.WaitGroup
	for cpu := range runtime.NumCPU() {
		threads.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(cpu)))
			span := func() time.Duration { return time.Duration(50+random.IntN(300)) * time.Millisecond }
			from, to := make([]byte, 32<<20), make([]byte, 32<<20)
			for !stop.Load() {
				for end := time.Now().Add(span()); time.Now().Before(end); from, to = to, from {
					copy(to, from)
				}
				time.Sleep(span())
			}
		})
	}
	defer threads.Wait()
	defer stop.Store(true)
	f()
}
