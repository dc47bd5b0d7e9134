//go:build !unix

package harness

import "github.com/embedbench/embedbench/embedworkload/abort"

// A ring needs inherited pipes, which this system does not have.
type ring struct{}

func joinRing(int) *ring {
	abort.Failf("workers cannot take turns on this system")
	return nil
}

func (*ring) lap()   {}
func (*ring) pass()  {}
func (*ring) await() {}
