//go:build !linux

package main

import "time"

// A threadClock is empty where the system does not tell how long a thread waited for a core.
type threadClock struct{}

func readThreadClock() threadClock { return threadClock{} }

func (threadClock) waitSince() time.Duration { return 0 }
